"""Groups the claims that describe one problem.

This is clustering by average linkage. Each claim starts as a group of its own. Two groups are joined if the mean
likeness of their wordings is above a bar, and the bar is set by how their places relate.
"""

import heapq
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from manyeyes.answers.claim import Claim
from manyeyes.findings.candidate_pairs import MOST_FOR_ALL_PAIRS, candidate_pairs
from manyeyes.findings.likeness import TermVector, dot, term_vector, weighted_by_rarity
from manyeyes.findings.locate import Location
from manyeyes.findings.place_relation import ClaimPlace, PlaceRelation, place_of, relation

_BARS = {
    PlaceRelation.UNKNOWN: 0.1,
    PlaceRelation.SAME: 0.11,
    PlaceRelation.NEARBY: 0.2,
    PlaceRelation.LINKED: 0.3,
    PlaceRelation.APART: 3.0,  # out of reach, unless the groups' other places bring the mean down
}
_SMALL_ROUND_RISE = 0.15  # among few claims, rarity says little and one shared word looks like much
_SAME_ANSWER_RISE = 0.85  # an author seldom says one thing twice, so such groups must be as alike as their members are
_SAME_ANSWER_BAR = 0.7  # for two placed claims of one answer, whose author holds them to be different
_MOST_PLACES = 3  # that a group remembers


class LocatedClaim(NamedTuple):
    claim: Claim
    vendor: str
    answer_index: int  # the same for all claims of one answer
    location: Location


@dataclass
class _Group:
    members: list[int]  # indexes of claims
    vector: TermVector  # the sum of the members' vectors
    answers: set[int]  # those that the members come from
    places: list[ClaimPlace]
    inner_likeness: float = 0  # summed over every two members

    @property
    def cohesion(self) -> float:
        """The mean likeness of two members."""
        size = len(self.members)
        if size == 1:
            return 1
        pair_count = size * (size - 1) / 2
        return self.inner_likeness / pair_count

    def absorb(self, other: "_Group") -> None:
        self.inner_likeness += other.inner_likeness + dot(self.vector, other.vector)
        self.members += other.members
        self.answers |= other.answers
        distinct_places = list(dict.fromkeys(self.places + other.places))
        self.places = distinct_places[:_MOST_PLACES]
        for term, weight in other.vector.items():
            self.vector[term] = self.vector.get(term, 0) + weight


def group_claims(claims: Sequence[LocatedClaim]) -> list[list[LocatedClaim]]:
    """Every claim is in exactly one group, and each group keeps the order of the claims."""
    vectors = weighted_by_rarity([term_vector(located.claim) for located in claims])
    groups = []
    place_keys = []
    for index, located in enumerate(claims):
        place = place_of(located.claim, located.location)
        places = [place] if place else []
        groups.append(_Group([index], vectors[index], {located.answer_index}, places))
        place_keys.append(_place_keys(located.claim, place))

    bars = _Bars(claim_count=len(claims))
    while True:
        count_before = len(groups)
        group_vectors = [group.vector for group in groups]
        group_keys = [place_keys[group.members[0]] for group in groups]
        groups = _Joiner(groups, bars).join(candidate_pairs(group_vectors, group_keys))

        # In a large round, the copies of a claim crowd out its other wordings until they have been joined.
        # So a pass that left at most a third of the groups is followed by another.
        compared_all_pairs = count_before <= MOST_FOR_ALL_PAIRS
        if compared_all_pairs or len(groups) * 3 > count_before:
            break

    grouped = []
    for group in groups:
        grouped.append([claims[index] for index in sorted(group.members)])
    return grouped


def _place_keys(claim: Claim, place: ClaimPlace | None) -> list[Hashable]:
    """Claims that share one of these keys are compared even in a large round. They are tuples, unlike terms."""
    if not place:
        return [(claim.title,)]
    spot: Hashable = place.lines or place.labels or place.quote
    if place.span:
        spot, _ = place.rows
    key = place.path, spot
    return [key, (key, claim.title)]


class _Bars:
    """How alike two groups must be in order to be joined, in a round of this size."""

    def __init__(self, claim_count: int) -> None:
        rise = _SMALL_ROUND_RISE / max(1, claim_count)
        self._for_relation = {kind: bar + rise for kind, bar in _BARS.items()}
        self._lowest = min(self._for_relation.values())

    def margin(self, first: _Group, second: _Group) -> float:
        """How far the mean likeness of two groups is above their bar. They are joined only if this is positive."""
        pair_count = len(first.members) * len(second.members)
        likeness = dot(first.vector, second.vector) / pair_count
        if likeness <= self._lowest:
            return 0

        shared_answers = first.answers & second.answers
        if not first.places or not second.places:
            share = len(shared_answers) / min(len(first.answers), len(second.answers))
            cohesion = min(first.cohesion, second.cohesion)
            rise = share * _SAME_ANSWER_RISE * cohesion**2
            return likeness - self._for_relation[PlaceRelation.UNKNOWN] - rise

        relations = _relations(first, second)
        bars = [self._for_relation[kind] for kind in relations]
        mean_bar = sum(bars) / len(bars)
        if not shared_answers:
            return likeness - mean_bar
        may_be_one_place = PlaceRelation.SAME in relations or PlaceRelation.UNKNOWN in relations
        if not may_be_one_place:
            return 0
        return likeness - max(mean_bar, _SAME_ANSWER_BAR)


def _relations(first: _Group, second: _Group) -> list[PlaceRelation]:
    relations = []
    for first_place in first.places:
        for second_place in second.places:
            relations.append(relation(first_place, second_place))
    return relations


# The indexes of two groups, the lower first, and their size together, which shows whether either has grown since.
_Pair = tuple[int, int, int]


class _Joiner:
    """One pass over the groups, which joins the pair with the widest margin first."""

    def __init__(self, groups: list[_Group], bars: _Bars) -> None:
        self._groups = groups
        self._bars = bars
        self._absorbed_by: dict[int, int] = {}
        self._queue: list[tuple[float, _Pair]] = []  # a heap, by the negated margin

    def join(self, candidates: set[tuple[int, int]]) -> list[_Group]:
        """Returns the groups that remain."""
        for first, second in candidates:
            self._enqueue(first, second)

        scored_again: set[_Pair] = set()
        while self._queue:
            _, pair_as_scored = heapq.heappop(self._queue)
            first, second, _ = pair_as_scored
            pair_now = self._current_pair(first, second)
            first, second, _ = pair_now
            if pair_now == pair_as_scored:
                self._unite(first, second)
            elif first != second and pair_now not in scored_again:  # one has grown, so the old margin is stale
                scored_again.add(pair_now)
                self._enqueue(first, second)

        return [group for index, group in enumerate(self._groups) if index not in self._absorbed_by]

    def _enqueue(self, first: int, second: int) -> None:
        margin = self._bars.margin(self._groups[first], self._groups[second])
        if margin > 0:
            heapq.heappush(self._queue, (-margin, self._current_pair(first, second)))

    def _current_pair(self, first: int, second: int) -> _Pair:
        """The groups that these two belong to by now."""
        while first in self._absorbed_by:
            first = self._absorbed_by[first]
        while second in self._absorbed_by:
            second = self._absorbed_by[second]
        size = len(self._groups[first].members) + len(self._groups[second].members)
        return min(first, second), max(first, second), size

    def _unite(self, first: int, second: int) -> None:
        """The larger group absorbs the smaller, which is the cheaper way round."""
        larger, smaller = first, second
        if len(self._groups[second].members) > len(self._groups[first].members):
            larger, smaller = second, first
        self._groups[larger].absorb(self._groups[smaller])
        self._absorbed_by[smaller] = larger
