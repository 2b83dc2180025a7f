"""Trials with the real claude program. The stand-in plays a model that mends a file only if an item tells it how."""

import re

import pytest
from trial_repo import repo as repo

from manyeyes.testing.standin import ScriptedReply

KNOW_HOW = "Replace the whole text with the word mended."
SKILL = f"---\nname: careful\ndescription: Use when mending a file.\n---\n{KNOW_HOW}\n"
RULE = f'---\npaths: ["f1.txt"]\n---\n{KNOW_HOW}\n'
IDLE_RULE = "Be polite to the files.\n"


def model(*first):
    """It makes the calls in `first`, reads the file, picks the skill if it is offered, and mends if it knows how."""

    def answer(request):
        name = re.search(r"Mend (f\d\.txt)", request.text)[1]
        blocks = [block for message in request.body["messages"] for block in message["content"]]
        made = [(b["name"], b["input"]) for b in blocks if isinstance(b, dict) and b["type"] == "tool_use"]
        calls = [*first, ("Read", {"file_path": name})]
        calls += [("Skill", {"skill": "careful"})] * ("Use when mending a file." in request.text)
        calls += [("Write", {"file_path": name, "content": "mended\n"})] * (KNOW_HOW in request.text)
        return ScriptedReply("", tool_calls=[calls[len(made)]]) if len(made) < len(calls) else "Done."

    return answer


def fired(repo):
    return sorted((row["task"], row["arm"], row["pass"], row["fired"]) for row in repo.rollouts())


def test_firing_is_read_for_a_skill_and_the_test_command_alone_may_run(rig, vendor, repo, programs):
    rig.channels(claude=programs.agent("claude"))
    repo.configure(k_screen=1, test_command="run-tests")
    for name in ("run-tests", "other-tool"):
        rig.shell_program(name, f'echo "$1" >> {repo.log}/{name}')
    repo.task(1)
    private = rig.write(rig.home / "private.txt", "the-private-file-was-read")
    repo.candidate(text=f"{SKILL}See @{private}\n")
    vendor.script("*", model(("Bash", {"command": "run-tests quick"}), ("Bash", {"command": "other-tool now"})))

    ran = repo.trial("sweep", "--candidate", "careful", "--phase", "screen", seconds=90)

    assert fired(repo) == [("001", "base", False, []), ("001", "cand", True, ["careful"])], ran.output
    assert {path.name: path.read_text() for path in repo.log.iterdir()} == {"run-tests": "quick\nquick\n"}
    assert not any("the-private-file-was-read" in request.text for request in vendor.requests)


def test_firing_is_read_for_a_rule_and_no_outside_file_is_attached(rig, vendor, repo, programs):
    rig.channels(claude=programs.agent("claude"))
    repo.configure(k_screen=1)
    private = rig.write(rig.home / "private.txt", "the-private-file-was-read")
    mentions = f'@{private} @~/private.txt @"{private}" @./{"../" * 20}{private}'
    rig.write(repo.task(1) / "prompt.txt", f"Mend f1.txt and see {mentions}")
    rig.write(".claude/rules/polite.md", IDLE_RULE)
    rig.write(".claude/rules/elsewhere.md", '---\npaths: ["f2.txt"]\n---\nNever loaded.\n')
    repo.candidate("whole", f"{RULE}See @{private}\n", "RULE.md")
    vendor.script("*", model())

    ran = repo.trial("sweep", "--candidate", "whole", "--phase", "screen", seconds=90)

    assert fired(repo) == [("001", "base", False, ["polite"]), ("001", "cand", True, ["polite", "whole"])], ran.output
    assert not any("the-private-file-was-read" in request.text for request in vendor.requests)


@pytest.mark.slow
def test_from_harvest_to_prune(rig, vendor, repo, programs):
    def trial(*args):
        ran = repo.trial(*args, seconds=1500)
        assert ran.code == 0, ran.output
        return ran

    rig.channels(claude=programs.agent("claude"))
    vendor.script("*", model())
    repo.configure(k_screen=1, k_confirm=2, loss_margin=0.4)
    rig.write(".claude/rules/polite.md", '---\npaths: ["f*.txt"]\n---\n' + IDLE_RULE)
    trial("init")
    repo.commit("Set up trials")
    for name in ("f1.txt", "f2.txt", "f3.txt"):
        rig.write(name, "mended\n")
        trial("harvest", "--prompt", f"Mend {name}", "--check", f'[ "$(cat {name})" = mended ]')
        repo.commit(f"Mend {name}")
    trial("preflight")

    repo.candidate(text=SKILL)
    trial("sweep", "--candidate", "careful", "--phase", "screen", "--theme-tasks", "1")
    assert repo.score()["verdict"] == "CONFIRM"
    trial("sweep", "--candidate", "careful", "--phase", "confirm")
    score = repo.score()
    assert (score["verdict"], score["firing"]["cand"]["fired"]) == ("KEEP", 6)
    trial("promote", "careful")

    trial("prune", "plan")
    trial("prune", "approve")
    steps = trial("prune", "run", "--json").json["steps"]

    assert {step["name"]: step["verdict"] for step in steps} == {"careful": "REJECT", "polite": "ACCEPT"}
    assert repo.score("--candidate", "polite")["firing"]["base"]["fired"] == 6
    assert (rig.work / ".claude/skills/careful/SKILL.md").read_text() == SKILL
    assert not (rig.work / ".claude/rules/polite.md").exists()
    assert (repo.store / "graveyard/polite/RULE.md").exists()
