"""What a sweep of a given size can show. tests/bench/trial_simulation.py tries the rule of thumb."""

import math
from collections.abc import Iterable

from manyeyes.core.lookup import Json
from manyeyes.trials.scoring.exact import PassCounts, lower_bound, p_of_gain
from manyeyes.trials.scoring.gates import ALPHA, LOSS_CONFIDENCE

SPREAD = 2.35  # N rollouts find an effect of SPREAD / sqrt(N) four times in five, on the usual mix of tasks
USUAL_ROOM = 0.46  # the share of rollouts that fail on that mix


def detectable(rollouts: int) -> float:
    return SPREAD / math.sqrt(rollouts)


def rollouts_for(effect: float) -> int:
    return math.ceil((SPREAD / effect) ** 2)


def sweep_advice(facts: Json) -> Iterable[str]:
    k, tasks, tolerance = facts["k"], len(facts["tasks"]), facts["thresholds"]["tolerance"]
    if facts["phase"] == "screen":
        yield "A screen only weeds out: it can never keep or accept a change."
        return
    if facts["phase"] == "confirm":
        yield _gain_advice(tasks, k) if facts["mode"] == "add" else _loss_advice(tasks, k, facts["thresholds"])
    yield from tolerance_warnings(tolerance, k)


def tolerance_warnings(tolerance: float, k: int) -> Iterable[str]:
    if tolerance < 1 / k:
        yield f"Warning: tolerance {tolerance:g} is below 1/{k}, so one unlucky run counts as a collapse."
    elif tolerance > 2 / k:
        yield f"Warning: tolerance {tolerance:g} is above 2/{k}, so a task can lose two runs unnoticed."


def _gain_advice(tasks: int, k: int) -> str:
    effect, wanted = detectable(tasks * k * 2), f"+30 points takes about {rollouts_for(0.3)} rollouts"
    if p_of_gain([PassCounts(0, k, k, k)] * tasks) > ALPHA:
        return f"Warning: too small to give KEEP, whatever happens; {wanted}."
    if effect > USUAL_ROOM:
        return f"It can reliably detect only a change that mends nearly every failure; {wanted}."
    return f"It can detect a gain of about {effect * 100:.0f} points in the pass rate; a smaller one is often missed."


def _loss_advice(tasks: int, k: int, thresholds: Json) -> str:
    margin, loss = thresholds["loss_margin"], min(1, detectable(tasks * k * 2))
    if -lower_bound([PassCounts(k, k, k, k)] * tasks, LOSS_CONFIDENCE) >= margin:
        return f"Warning: too small to rule out a loss of {margin * 100:g} points, even if every rollout passes."
    return f"It can detect a loss of about {loss * 100:.0f} points; ACCEPT must rule out one of {margin * 100:g}."
