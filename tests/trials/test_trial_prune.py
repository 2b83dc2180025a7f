"""trial prune: the plan, its approval, and what each verdict does."""

import json

import pytest
from trial_records import LOSS, NO_GAIN, SAME, journal, live, measured
from trial_repo import MEND
from trial_repo import repo as repo


def prune(repo, *args):
    return repo.trial("prune", *args, "--json")


def steps(ran, *fields):
    assert "steps" in ran.json, ran.output
    return {step["name"]: tuple(step[field] for field in fields) for step in ran.json["steps"]}


def rule(repo, name, glob=None, text="Do.\n"):
    repo.rig.write(f".claude/rules/{name}.md", (f'---\npaths: ["{glob}"]\n---\n' if glob else "") + text)


def test_the_plan_gives_each_item_its_tasks_and_runs_nothing(repo):
    repo.tasks(3)
    repo.live_skill()
    for name, glob in {"one": "f1.txt", "unreached": "f6.txt", "dead": "gone/*", "everywhere": None}.items():
        rule(repo, name, glob)

    ran = prune(repo, "plan", "--all", "--max-rollouts", "12")

    every = ["001", "002", "003"]
    assert steps(ran, "state", "tasks") == {
        "careful": ("blocked", every),
        "everywhere": ("blocked", every),
        "one": ("planned", ["001"]),
        "unreached": ("skipped", []),
        "dead": ("skipped", []),
    }
    assert ran.json["estimate"] == {"rollouts": 6, "seconds": 720, "tokens": 900_000, "cost_usd": 0}
    assert json.loads((repo.store / "results/prune.json").read_text())["schema"] == 1
    assert (prune(repo, "run").code, repo.result_files()) == (3, [])


def test_a_routine_pass_takes_a_few_and_a_switch_of_model_takes_all(repo):
    repo.tasks(3)
    rule(repo, "a", "f1.txt")
    rule(repo, "b", "f[12].txt")
    rule(repo, "c", "f3.txt")
    rule(repo, "large", text="Long. " * 50)
    rule(repo, "small")
    assert {name: why for name, (why,) in steps(prune(repo, "plan"), "why").items()} == {
        "a": "overlaps b",
        "b": "overlaps a",
        "large": "299 characters on every turn",
    }
    repo.rig.write(repo.store / "journal.md", "## 2026-01-01 PRUNED\n\n- model: older\n")

    assert list(steps(prune(repo, "plan"))) == ["large", "small", "a", "b", "c"]


def test_an_always_on_skill_is_tested_where_it_fired(repo):
    repo.tasks(3)
    repo.live_skill()
    measured(repo, SAME, None, replaces=["careful"], tasks=2)

    ran = prune(repo, "plan")

    assert steps(ran, "tasks") == {"careful": (["001", "002"],)}
    assert ran.json["estimate"]["seconds"] == 120


@pytest.mark.parametrize(
    ("passes", "fired", "verdict"),
    [
        (SAME, ["base"], "ACCEPT"),
        (LOSS, ["base"], "REJECT"),
        (SAME, [], "UNMEASURED"),
        (NO_GAIN, ["base"], "INCONCLUSIVE"),
    ],
)
def test_only_accept_removes(repo, passes, fired, verdict):
    repo.tasks(3)
    rule(repo, "old")
    measured(repo, passes, None, replaces=["old"], fired=fired, tasks=3 if passes != NO_GAIN else 1)
    prune(repo, "plan")
    prune(repo, "approve")

    ran = prune(repo, "run")

    assert (ran.code, ran.json["state"], steps(ran, "verdict")) == (0, "finished", {"old": (verdict,)})
    assert live(repo) == ([] if verdict == "ACCEPT" else ["old.md"])
    assert all(words in journal(repo) for words in (f"{verdict} old", "- results: 00.jsonl", "- estimate: 18 rollouts"))


@pytest.mark.slow
def test_of_two_twins_only_one_goes_and_a_failed_run_resumes(repo):
    repo.configure(k_confirm=2, loss_margin=0.6)
    repo.tasks(2)
    rule(repo, "a")
    rule(repo, "b")
    prune(repo, "plan")
    prune(repo, "approve")
    repo.agent("exit 1")
    assert (prune(repo, "run").code, live(repo)) == (4, ["a.md", "b.md"])
    repo.agent(f"if [ -f .claude/rules/a.md ] || [ -f .claude/rules/b.md ]; then {MEND}; fi")

    ran = prune(repo, "run")

    assert steps(ran, "verdict") == {"a": ("ACCEPT",), "b": ("REJECT",)}
    assert (live(repo), len(repo.result_files())) == (["b.md"], 2)


@pytest.mark.parametrize(("fired", "left"), [(["base", "cand"], ["careful"]), (["base"], [])])
def test_a_swap_has_its_own_approval_and_an_unused_newcomer_goes_too(repo, fired, left):
    repo.tasks(3)
    rule(repo, "old")
    repo.live_skill(text="---\ndescription: Wide.\n---\nWide.\n")
    repo.candidate()
    measured(repo, SAME, replaces=["careful", "old"], fired=fired)
    prune(repo, "plan", "--swap", "careful=careful,old")
    assert prune(repo, "approve").code == 3
    prune(repo, "approve", "careful")

    assert steps(prune(repo, "run"), "verdict") == {"careful": ("ACCEPT",)}

    assert live(repo) == left
    assert len(list((repo.store / "graveyard").iterdir())) == 3 - len(left)


def test_promote_completes_a_swap_unless_the_old_item_was_edited(repo):
    rule(repo, "old")
    repo.candidate()
    measured(repo, SAME, replaces=["old"])
    rule(repo, "old", text="Edited.\n")
    assert repo.trial("promote", "careful").code == 3
    rule(repo, "old")

    assert (repo.trial("promote", "careful").code, live(repo)) == (0, ["careful"])


def test_an_approval_covers_only_what_was_shown(repo):
    repo.tasks(1)
    rule(repo, "old")
    prune(repo, "plan")
    prune(repo, "approve")
    repo.agent(MEND, billing="paid")
    assert "was approved for" in prune(repo, "run").stderr
    repo.agent(MEND)
    rule(repo, "old", text="Edited.\n")

    assert steps(prune(repo, "run"), "state") == {"old": ("skipped",)}
    assert repo.result_files() == []


@pytest.mark.parametrize(("verb", "state"), [("cancel", "cancelled"), ("plan", "planned")])
def test_cancelling_or_redoing_withdraws_the_approval(repo, verb, state):
    repo.tasks(1)
    rule(repo, "old")
    for each in ("plan", "approve", verb):
        prune(repo, each)

    assert (prune(repo, "run").code, prune(repo, "status").json["state"]) == (3, state)
