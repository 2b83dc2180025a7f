"""What a sweep of a given size can show. tests/bench/trial_simulation.py tries the rule of thumb."""

import math
from collections.abc import Iterator

from manyeyes.trials.records import SweepConditions
from manyeyes.trials.scoring.exact import PassCounts, lower_bound, p_of_gain
from manyeyes.trials.scoring.gates import ALPHA, LOSS_CONFIDENCE

ARMS = 2
SPREAD = 2.35  # N rollouts find an effect of SPREAD / sqrt(N) four times in five, on the usual mix of tasks
USUAL_FAILURE_RATE = 0.46  # the share of rollouts that fail on that mix


def detectable(rollouts: int) -> float:
    """The smallest change in the pass rate that so many rollouts usually find."""
    return SPREAD / math.sqrt(rollouts)


def rollouts_for(effect: float) -> int:
    """The number of rollouts that usually finds such a change in the pass rate."""
    return math.ceil((SPREAD / effect) ** 2)


def sweep_advice(conditions: SweepConditions) -> Iterator[str]:
    """What a planned sweep can show."""
    phase = conditions.phase
    if phase == "screen":
        yield "A screen only weeds out: it can never keep or accept a change."
        return

    tasks = len(conditions.tasks)
    repeats = conditions.repeats
    thresholds = conditions.thresholds
    if phase == "confirm" and conditions.mode == "add":
        yield _gain_advice(tasks, repeats)
    elif phase == "confirm":
        yield _loss_advice(tasks, repeats, thresholds.loss_margin)
    yield from tolerance_warnings(thresholds.tolerance, repeats)


def tolerance_warnings(tolerance: float, repeats: int) -> Iterator[str]:
    if tolerance < 1 / repeats:
        yield f"Warning: tolerance {tolerance:g} is below 1/{repeats}, so one unlucky run counts as a collapse."
    elif tolerance > 2 / repeats:
        yield f"Warning: tolerance {tolerance:g} is above 2/{repeats}, so a task can lose two runs unnoticed."


def _gain_advice(tasks: int, repeats: int) -> str:
    effect = detectable(tasks * repeats * ARMS)
    for_scale = f"+30 points takes about {rollouts_for(0.3)} rollouts"
    best_case = PassCounts(base_passes=0, base_runs=repeats, cand_passes=repeats, cand_runs=repeats)
    if p_of_gain([best_case] * tasks) > ALPHA:
        return f"Warning: too small to give KEEP, whatever happens; {for_scale}."
    if effect > USUAL_FAILURE_RATE:
        return f"It can reliably detect only a change that mends nearly every failure; {for_scale}."
    return f"It can detect a gain of about {effect * 100:.0f} points in the pass rate; a smaller one is often missed."


def _loss_advice(tasks: int, repeats: int, margin: float) -> str:
    effect = detectable(tasks * repeats * ARMS)
    margin_points = margin * 100
    all_pass = PassCounts(base_passes=repeats, base_runs=repeats, cand_passes=repeats, cand_runs=repeats)
    largest_loss = -lower_bound([all_pass] * tasks, LOSS_CONFIDENCE)
    if largest_loss >= margin:
        return f"Warning: too small to rule out a loss of {margin_points:g} points, even if every rollout passes."
    loss_points = min(1, effect) * 100
    return f"It can detect a loss of about {loss_points:.0f} points; ACCEPT must rule out one of {margin_points:g}."
