import dataclasses
import itertools
import json
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_sweeps import made, simulate
from msgspec.structs import asdict, replace

from manyeyes.core.problems import StopError
from manyeyes.trials.scoring.exact import PassCounts, lower_bound, mean_delta, p_of_gain, p_of_loss, upper_bound
from manyeyes.trials.scoring.explain import explain
from manyeyes.trials.scoring.power import sweep_advice
from manyeyes.trials.scoring.score import score_sweeps, tasks_to_recheck

GAINS = [(0, 3), (0, 3), (1, 3)]
STEADY = [(3, 3)] * 6
arms = st.integers(1, 3).flatmap(lambda runs: st.tuples(st.integers(0, runs), st.just(runs)))
tallies = st.lists(st.builds(lambda base, cand: PassCounts(*base, *cand), arms, arms), min_size=1, max_size=3)


def verdict(*sweeps):
    return score_sweeps(sweeps).verdict


def edited(sweep, changes, **where):
    rollouts = []
    for rollout in sweep.rollouts:
        if where.items() <= asdict(rollout).items():
            rollout = replace(rollout, **changes)
        rollouts.append(rollout)
    return dataclasses.replace(sweep, rollouts=rollouts)


def with_invalid(sweep, number):
    invalid = replace(sweep.rollouts[0], valid=False, passed=False, reason="agent_rc_1")
    return dataclasses.replace(sweep, rollouts=sweep.rollouts + [invalid] * number)


def with_start(sweep, **changes):
    return dataclasses.replace(sweep, start=replace(sweep.start, **changes))


@given(tallies)
def test_the_exact_test_agrees_with_enumeration(tasks):
    def deals(task):
        passes = task.base_passes + task.cand_passes
        results = [1] * passes + [0] * (task.base_runs + task.cand_runs - passes)
        return [sum(hand) for hand in itertools.combinations(results, task.cand_runs)]

    totals, seen = list(map(sum, itertools.product(*map(deals, tasks)))), sum(task.cand_passes for task in tasks)
    assert p_of_gain(tasks) == Fraction(sum(total >= seen for total in totals), len(totals))
    assert p_of_loss(tasks) == Fraction(sum(total <= seen for total in totals), len(totals))


@given(tallies)
def test_the_interval_holds_the_effect_and_never_has_no_width(tasks):
    low, high = lower_bound(tasks, 0.95), upper_bound(tasks, 0.95)
    assert -1 <= low <= lower_bound(tasks, 0.9) <= mean_delta(tasks) <= upper_bound(tasks, 0.9) <= high <= 1
    assert high - low > 0.1


@pytest.mark.parametrize("rates", [(1, 0.85), (0.95, 0.8), (0.6, 0.45), (0.15, 0)])
@pytest.mark.parametrize("runs", [9, 15, 18, 30])
def test_the_bound_wrongly_rules_out_a_real_loss_at_most_one_time_in_ten(rates, runs):
    def chance(passes, rate):
        return math.comb(runs, passes) * rate**passes * (1 - rate) ** (runs - passes)

    pairs = itertools.product(range(runs + 1), repeat=2)
    wrong = [(base, cand) for base, cand in pairs if lower_bound([PassCounts(base, runs, cand, runs)], 0.9) > -0.15]
    assert sum(chance(base, rates[0]) * chance(cand, rates[1]) for base, cand in wrong) <= 0.1


@pytest.mark.parametrize("tasks", [3, 6, 12, 20])
def test_a_useless_candidate_is_rarely_kept(tasks):
    assert simulate(tasks, 0, 400)["KEEP"] <= 0.05


def test_a_candidate_worth_30_points_is_mostly_kept():
    assert simulate(12, 30, 600)["KEEP"] >= 0.85


@pytest.mark.parametrize(
    ("passes", "expected", "failed"),
    [
        (GAINS, "KEEP", []),
        ([(0, 3)], "KEEP", []),  # p is exactly 0.05
        ([*GAINS, (2, 1)], "KEEP", []),
        ([*GAINS, (0, 3), (2, 0)], "RECHECK", ["collapse"]),
        ([*GAINS, (3, 2)], "RECHECK", ["protected"]),
        ([(1, 2), (1, 2), (2, 2)], "INCONCLUSIVE", ["noise"]),
        ([(1, 2), (2, 1), (2, 2)], "KILL", ["noise"]),
        ([(1, 2), (1, 2), (3, 2)], "KILL", ["protected", "noise"]),
        ([(1, 1), (2, 2)], "KILL", ["gain", "noise"]),
        ([(3, 3), (0, 0), (3, 1)], "RERUN", []),
    ],
)
def test_a_confirm_follows_the_gates(passes, expected, failed):
    score = score_sweeps([made(passes)])
    assert (score.verdict, score.failed_gates) == (expected, failed)
    assert score.reasons and score.next


def test_a_screen_never_keeps():
    assert verdict(made([(0, 2)] * 9, "screen", k=2)) == verdict(made([(0, 1), (2, 0)], "screen", k=2)) == "CONFIRM"
    assert verdict(made([(1, 1), (1, 0)], "screen", k=2)) == "KILL"


def test_only_a_theme_that_was_named_beforehand_counts():
    passes = [(0, 3), (2, 1), (2, 1), (1, 1), (2, 2)]
    assert (verdict(made(passes)), verdict(made(passes, theme_tasks=["1"]))) == ("INCONCLUSIVE", "KEEP")


def test_inconclusive_names_a_larger_sweep():
    score = score_sweeps([made([(1, 2), (1, 2), (2, 2)])])
    assert score.rollouts_to_settle == 114
    assert "k_confirm: 19" in score.next


@pytest.mark.parametrize(
    ("kind", "visible", "hint"),
    [("skill", ["careful"], "description"), ("skill", [], "globs"), ("rule", [], "no file")],
)
def test_a_candidate_that_never_fired_is_killed_and_explained(kind, visible, hint):
    score = score_sweeps([edited(made(GAINS, kind=kind), {"fired": [], "visible": visible}, arm="cand")])
    assert score.verdict == "KILL" and "attribution" in score.failed_gates
    assert hint in score.notes[0]


def test_unexposed_tasks_stay_out_of_the_gates():
    score = score_sweeps([edited(made([*GAINS, (3, 0), (0, 0)]), {"fired": [], "visible": []}, task="4")])
    assert (score.verdict, score.effect.net_runs) == ("KEEP", 8)
    assert [task.exposed for task in score.tasks] == [True, True, True, False, True]
    assert [note.rpartition(": ")[2] for note in score.notes] == ["task 4.", "task 5."]


def test_an_agent_that_cannot_show_firing_is_judged_without_it():
    sweep = edited(made(GAINS, shows_firing=False), {"fired": None, "visible": None})
    score = score_sweeps([edited(sweep, {"cli_version": "9"}, task="1")])
    assert (score.verdict, score.firing.cand.fired) == ("KEEP", None)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda sweep: dataclasses.replace(sweep, status="unfinished"), "has not finished"),
        (lambda sweep: dataclasses.replace(sweep, status="truncated"), "--max-cost"),
        (
            lambda sweep: dataclasses.replace(sweep, rollouts=sweep.rollouts[:-1]),
            "Short of 3 usable attempts in an arm: task 3",
        ),
        (lambda sweep: with_start(sweep, tasks=[*sweep.start.tasks, "9"]), "Not run: task 9"),
        (lambda sweep: dataclasses.replace(sweep, rollouts=[]), "measured nothing"),
        (lambda sweep: with_invalid(sweep, 3), "3 of 21 rollouts were invalid"),
        (lambda sweep: edited(sweep, {"fired": None}, task="1", repeat=1, arm="base"), "unknown for 1 rollout"),
        (lambda sweep: edited(sweep, {"cli_version": "2.2.0"}, task="1", repeat=1, arm="base"), "2.1.0, 2.2.0"),
        (lambda sweep: with_start(edited(sweep, {"load": 7}, task="1"), workers=2), "overloaded"),
        (lambda sweep: with_start(sweep, hashes=replace(sweep.start.hashes, cand="b")), "same harness"),
    ],
)
@pytest.mark.parametrize("mode", ["add", "remove"])
def test_a_sweep_that_cannot_be_trusted_is_rerun(spoil, reason, mode):
    sweep = spoil(made(GAINS, mode=mode))
    score = score_sweeps([sweep])
    assert (score.verdict, score.failed_gates) == ("RERUN", ["trust"])
    assert reason in "\n".join(line for line, _ in explain(score))


def test_mild_faults_do_not_void_a_sweep():
    assert verdict(with_invalid(made([(0, 1)], "screen", k=1), 1)) == "CONFIRM"
    score = score_sweeps([edited(with_invalid(made(GAINS, workers=2), 2), {"load": 5})])
    assert (score.verdict, score.invalid, score.cost_usd) == ("KEEP", {"agent_rc_1": 2}, 5)
    assert "busy machine" in score.notes[0]
    assert verdict(edited(made(GAINS), {"load": 50})) == "KEEP"


def test_a_recheck_settles_its_confirm():
    confirm = made([*GAINS, (3, 2)])
    again, cleared = made({"4": (3, 2)}, "recheck"), made({"4": (3, 3)}, "recheck")
    assert tasks_to_recheck([made(GAINS), confirm, cleared]) == ["4"]
    assert tasks_to_recheck([confirm, made(GAINS)]) == tasks_to_recheck([]) == []
    assert (verdict(confirm, again), verdict(confirm, cleared)) == ("KILL", "KEEP")
    assert verdict(confirm, again, cleared) == "KILL"
    assert verdict(confirm, with_invalid(made({"4": (3, 0)}, "recheck"), 4), cleared) == "KEEP"
    assert verdict(confirm, made({"4": (3, 3), "1": (3, 0)}, "recheck")) == "KEEP"


@pytest.mark.parametrize(
    "facts",
    [
        {"tasks": ["1"]},
        {"model": "other"},
        {"k": 1},
        {"hashes": {"base": "other", "cand": "c", "candidate": "i", "tasks": {"4": "v"}}},
        {"hashes": {"base": "b", "cand": "c", "candidate": "i", "tasks": {"4": "edited"}}},
    ],
)
def test_a_recheck_of_something_else_is_rerun(facts):
    recheck = made({facts.get("tasks", ["4"])[0]: (3, 3)}, "recheck", **facts)
    assert verdict(made([*GAINS, (3, 2)]), recheck) == "RERUN"


@pytest.mark.parametrize(("passes", "expected"), [(GAINS, "KEEP"), ([(1, 1)], "KILL")])
def test_an_unrequested_recheck_changes_nothing(passes, expected):
    assert {verdict(made(passes), made([pair], "recheck")) for pair in ((3, 0), (0, 3))} == {expected}


def test_a_keep_after_several_confirms_says_so():
    assert "2 confirms" in score_sweeps([made([(1, 2)]), made(GAINS)]).notes[0]


@pytest.mark.parametrize("mode", ["remove", "swap"])
def test_a_removal_needs_a_bound(mode):
    def removal(passes, phase="confirm"):
        return made(passes, phase, mode)

    assert verdict(removal(STEADY)) == "ACCEPT"
    assert verdict(removal(STEADY[:3])) == verdict(removal(STEADY * 2, "screen")) == "INCONCLUSIVE"
    assert verdict(removal([(3, 0), (2, 1)])) == "REJECT"
    assert verdict(edited(removal(STEADY), {"fired": []}, arm="base")) == "UNMEASURED"
    assert verdict(edited(removal(STEADY), {"fired": [], "visible": []})) == "UNMEASURED"
    dropped = removal([(3, 2), *STEADY * 2])
    assert verdict(dropped) == "RECHECK"
    assert verdict(dropped, removal([(3, 2)], "recheck")) == "REJECT"
    assert verdict(dropped, removal([(3, 3)], "recheck")) == "ACCEPT"


def test_a_swap_whose_candidate_never_fired_buries_both():
    score = score_sweeps([edited(made(STEADY, mode="swap"), {"fired": []}, arm="cand")])
    assert score.verdict == "ACCEPT" and "bury the candidate too" in score.next


def test_a_candidate_is_scored_by_its_own_newest_sweep():
    sweeps = [made(GAINS), made([(1, 1)], candidate="other")]
    assert (score_sweeps(sweeps, "careful").verdict, score_sweeps(sweeps).candidate) == ("KEEP", "other")
    with pytest.raises(StopError, match="no sweep of 'carful'"):
        score_sweeps(sweeps, "carful")


@pytest.mark.parametrize(
    ("sweep", "words"),
    [
        (made(GAINS * 4), "gain of about 28 points"),
        (made(GAINS), "nearly every failure"),
        (made([(0, 1)] * 2, k=1), "too small to give KEEP"),
        (made(GAINS, mode="remove"), "too small to rule out"),
        (made(GAINS, "screen"), "never keep"),
        (made(GAINS, k=2), "below 1/2"),
        (made(GAINS, k=6), "above 2/6"),
    ],
)
def test_the_plan_says_what_a_sweep_can_show(sweep, words):
    assert words in "\n".join(sweep_advice(sweep.start))


def saved(rig, name, sweep):
    records = [
        sweep.start.as_json(),
        *(rollout.as_json() for rollout in sweep.rollouts),
        {"record": "end", "status": "done"},
    ]
    return rig.write(name, "\n".join(map(json.dumps, records)))


def test_a_damaged_rollout_is_named_by_its_field(rig):
    path = saved(rig, "a.jsonl", made(GAINS))
    path.write_text(path.read_text().replace('"pass": false', '"pass": "no"', 1))

    ran = rig.run("trial", "score", path)

    assert ran.code == 2
    assert "a record has no usable pass" in ran.stderr


def test_score_fits_one_screen_and_needs_no_repository(rig):
    ran = rig.run("trial", "score", saved(rig, "a.jsonl", made([*[(2, 2)] * 30, *GAINS * 3, (3, 1)])))
    assert ran.code == 0 and len(ran.stdout.splitlines()) <= 30 and max(map(len, ran.stdout.splitlines())) <= 120
    assert "RECHECK: a task got worse" in ran.stdout and "3/3            1/3              worse" in ran.stdout
    assert "trial sweep --candidate careful --phase recheck" in ran.stdout


@pytest.mark.parametrize(
    ("content", "words"),
    [("hello", "holds no results"), ('{"record": "start"}', "damaged"), ('{"record": "start", "schema": 2}', "newer")],
)
def test_score_names_a_bad_file(rig, content, words):
    ran = rig.run("trial", "score", rig.write("a.jsonl", content))
    assert ran.code == 2 and words in ran.stderr and "a.jsonl" in ran.stderr
