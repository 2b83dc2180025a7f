"""The arithmetic of a comparison: an exact test and an interval, both stratified by task."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from statistics import NormalDist
from typing import NamedTuple


class PassCounts(NamedTuple):
    """One task's passes and valid runs in each arm."""

    base: int
    base_runs: int
    cand: int
    cand_runs: int

    @property
    def delta(self) -> Fraction:
        return Fraction(self.cand, self.cand_runs) - Fraction(self.base, self.base_runs)

    @property
    def mirrored(self) -> "PassCounts":
        return PassCounts(self.cand, self.cand_runs, self.base, self.base_runs)


def p_of_gain(tallies: Sequence[PassCounts]) -> Fraction:
    """Of all the ways to deal each task's results to the two arms, the share with this many cand passes or more."""
    ways = [1]  # by the number of cand passes
    for base, base_runs, cand, cand_runs in tallies:
        passes, grown = base + cand, [0] * (len(ways) + cand_runs)
        for dealt in range(min(passes, cand_runs) + 1):
            here = math.comb(passes, dealt) * math.comb(base_runs + cand_runs - passes, cand_runs - dealt)
            for earlier, number in enumerate(ways):
                grown[earlier + dealt] += number * here
        ways = grown
    return Fraction(sum(ways[sum(tally.cand for tally in tallies) :]), sum(ways))


def p_of_loss(tallies: Sequence[PassCounts]) -> Fraction:
    return p_of_gain([tally.mirrored for tally in tallies])


def mean_delta(tallies: Sequence[PassCounts]) -> float:
    return float(sum(tally.delta for tally in tallies) / len(tallies))


def upper_bound(tallies: Sequence[PassCounts], confidence: float) -> float:
    """One-sided, on the mean delta: Miettinen and Nurminen's score bound, with a continuity correction.

    Unlike a bound from the observed spread, it keeps its width when every run passed.
    """
    z, kinds = NormalDist().inv_cdf(confidence), Counter(tallies)
    start = mean_delta(tallies) + 1 / sum(tally.base_runs + tally.cand_runs for tally in tallies)
    low, high = min(start, 1), 1.0
    while high - low > 1e-4:
        delta = (low + high) / 2
        spread = math.sqrt(sum(_variance(tally, delta) * number for tally, number in kinds.items())) / len(tallies)
        low, high = (delta, high) if delta - start < z * spread else (low, delta)
    return high


def lower_bound(tallies: Sequence[PassCounts], confidence: float) -> float:
    return -upper_bound([tally.mirrored for tally in tallies], confidence)


def _variance(tally: PassCounts, delta: float) -> float:
    """Of one task's delta, at the likeliest two rates that differ by `delta` (Farrington and Manning's cubic)."""
    cand, base, ratio = tally.cand / tally.cand_runs, tally.base / tally.base_runs, tally.base_runs / tally.cand_runs
    a = 1 + ratio
    b = -(a + cand + ratio * base + delta * (ratio + 2)) / a
    c = (delta**2 + delta * (2 * cand + a) + cand + ratio * base) / a
    d = -cand * delta * (1 + delta) / a
    v, u = b**3 / 27 - b * c / 6 + d / 2, math.sqrt(max(b**2 / 9 - c / 3, 1e-18))
    cand = 2 * u * math.cos((math.pi + math.acos(max(-1, min(1, v / u**3)))) / 3) - b / 3
    base, runs = cand - delta, tally.base_runs + tally.cand_runs
    return max(0, cand * (1 - cand) / tally.cand_runs + base * (1 - base) / tally.base_runs) * runs / (runs - 1)
