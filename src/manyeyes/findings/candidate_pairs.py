"""The pairs that are worth comparing. Their number grows in step with the findings."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from heapq import nlargest
from itertools import combinations

from manyeyes.findings.terms import Vector

ALL_PAIRS = 150
KEY_TERMS = 10
WINDOW = 3
PARTNERS = 8


def candidate_pairs(vectors: Sequence[Vector], places: Sequence[Sequence[Hashable]]) -> set[tuple[int, int]]:
    """Each finding meets the last few that share one of its weightiest terms or one of its places."""
    if len(vectors) <= ALL_PAIRS:
        return set(combinations(range(len(vectors)), 2))
    holders: dict[Hashable, list[int]] = defaultdict(list)
    pairs: set[tuple[int, int]] = set()
    for index, vector in enumerate(vectors):
        votes: dict[int, float] = defaultdict(float)
        keys: list[tuple[Hashable, float]] = [(t, vector[t]) for t in nlargest(KEY_TERMS, vector, vector.__getitem__)]
        for key, weight in [*keys, *((place, 1.0) for place in places[index])]:
            for other in holders[key][-WINDOW:]:
                votes[other] += weight
            holders[key].append(index)
        pairs.update((other, index) for other in nlargest(PARTNERS, votes, votes.__getitem__) if other != index)
    return pairs
