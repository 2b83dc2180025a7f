"""The arithmetic of a comparison: an exact test and an interval, both stratified by task.

The two arms are `base`, the harness as it is, and `cand`, the harness with the change.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist
from typing import NamedTuple

_BOUND_PRECISION = 1e-4


class PassCounts(NamedTuple):
    """One task's passes and valid runs in each arm."""

    base_passes: int
    base_runs: int
    cand_passes: int
    cand_runs: int

    @property
    def passes(self) -> int:
        return self.base_passes + self.cand_passes

    @property
    def runs(self) -> int:
        return self.base_runs + self.cand_runs

    @property
    def ran_in_both_arms(self) -> bool:
        return self.base_runs > 0 and self.cand_runs > 0

    @property
    def base_always_passed(self) -> bool:
        return self.base_passes == self.base_runs

    @property
    def delta(self) -> Fraction:
        """How far the change raised the pass rate."""
        base_rate = Fraction(self.base_passes, self.base_runs)
        cand_rate = Fraction(self.cand_passes, self.cand_runs)
        return cand_rate - base_rate

    @property
    def mirrored(self) -> "PassCounts":
        """The same counts with the arms swapped."""
        return PassCounts(self.cand_passes, self.cand_runs, self.base_passes, self.base_runs)


def p_of_gain(tasks: Sequence[PassCounts]) -> Fraction:
    """Of all the ways to deal each task's results to the two arms, the share with this many cand passes or more."""
    ways = [1]  # ways[n] counts the deals of the tasks so far that give the cand arm n passes
    for task in tasks:
        failures = task.runs - task.passes
        most_dealt = min(task.passes, task.cand_runs)
        with_task = [0] * (len(ways) + task.cand_runs)
        for dealt in range(most_dealt + 1):
            ways_for_task = math.comb(task.passes, dealt) * math.comb(failures, task.cand_runs - dealt)
            for dealt_earlier, ways_earlier in enumerate(ways):
                with_task[dealt_earlier + dealt] += ways_earlier * ways_for_task
        ways = with_task

    observed = sum(task.cand_passes for task in tasks)
    at_least_as_good = sum(ways[observed:])
    return Fraction(at_least_as_good, sum(ways))


def p_of_loss(tasks: Sequence[PassCounts]) -> Fraction:
    mirrored = [task.mirrored for task in tasks]
    return p_of_gain(mirrored)


def mean_delta(tasks: Sequence[PassCounts]) -> float:
    total = sum(task.delta for task in tasks)
    return float(total / len(tasks))


def upper_bound(tasks: Sequence[PassCounts], confidence: float) -> float:
    """A one-sided bound on the mean delta: Miettinen and Nurminen's score bound, with a continuity correction.

    Unlike a bound from the observed spread, it keeps its width when every run passed.
    """
    z_score = NormalDist().inv_cdf(confidence)
    all_runs = sum(task.runs for task in tasks)
    corrected_mean = mean_delta(tasks) + 1 / all_runs
    alike_tasks = Counter(tasks)  # tasks with the same counts have the same variance

    # Bisect for the largest delta that the results do not rule out.
    low = min(corrected_mean, 1)
    high = 1.0
    while high - low > _BOUND_PRECISION:
        delta = (low + high) / 2
        variance = sum(_variance(task, delta) * number for task, number in alike_tasks.items())
        standard_error = math.sqrt(variance) / len(tasks)
        if delta - corrected_mean < z_score * standard_error:
            low = delta
        else:
            high = delta
    return high


def lower_bound(tasks: Sequence[PassCounts], confidence: float) -> float:
    mirrored = [task.mirrored for task in tasks]
    return -upper_bound(mirrored, confidence)


def _variance(task: PassCounts, delta: float) -> float:
    """The variance of one task's observed delta, if its true pass rates differ by `delta`."""
    cand_rate = _likeliest_cand_rate(task, delta)
    base_rate = cand_rate - delta
    cand_variance = cand_rate * (1 - cand_rate) / task.cand_runs
    base_variance = base_rate * (1 - base_rate) / task.base_runs
    variance = max(0, cand_variance + base_variance)
    runs = task.runs
    return variance * runs / (runs - 1)


def _likeliest_cand_rate(task: PassCounts, delta: float) -> float:
    """The cand arm's likeliest pass rate, if it is `delta` above the base arm's (Farrington and Manning's cubic)."""
    cand_rate = task.cand_passes / task.cand_runs
    base_rate = task.base_passes / task.base_runs
    ratio = task.base_runs / task.cand_runs

    # The rate is a root of x**3 + quadratic * x**2 + linear * x + constant.
    scale = 1 + ratio
    quadratic = -(scale + cand_rate + ratio * base_rate + delta * (ratio + 2)) / scale
    linear = (delta**2 + delta * (2 * cand_rate + scale) + cand_rate + ratio * base_rate) / scale
    constant = -cand_rate * delta * (1 + delta) / scale

    # The trigonometric solution. Rounding can carry a value just outside the range of sqrt or acos.
    offset = quadratic**3 / 27 - quadratic * linear / 6 + constant / 2
    radius = math.sqrt(max(quadratic**2 / 9 - linear / 3, 1e-18))
    cosine = max(-1, min(1, offset / radius**3))
    angle = (math.pi + math.acos(cosine)) / 3
    return 2 * radius * math.cos(angle) - quadratic / 3
