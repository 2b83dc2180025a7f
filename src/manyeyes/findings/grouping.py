"""Groups the findings that describe one problem: average linkage on wording, against a bar that the places set."""

import heapq
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from manyeyes.answers.claim import Claim
from manyeyes.findings.candidate_pairs import ALL_PAIRS, candidate_pairs
from manyeyes.findings.locate import Location
from manyeyes.findings.place_relation import ClaimPlace, PlaceRelation, relation, site_of
from manyeyes.findings.terms import Vector, by_rarity, dot, weighted

BARS = {
    PlaceRelation.SAME: 0.11,
    PlaceRelation.NEARBY: 0.2,
    PlaceRelation.UNKNOWN: 0.1,
    PlaceRelation.LINKED: 0.3,
    PlaceRelation.APART: 3.0,
}
SMALL_ROUND = 0.15  # among few findings, rarity says little and one shared word looks like much
SHARED_ANSWER = 0.85  # an author seldom says one thing twice, so such groups must be as alike as their members are
REPEAT = 0.7  # the bar for two placed findings of one answer: its author holds them to be different
MOST_SITES = 3


class LocatedClaim(NamedTuple):
    finding: Claim
    vendor: str
    answer: int
    location: Location


@dataclass
class _Group:
    members: list[int]
    wording: Vector  # the sum of the members'
    answers: set[int]
    sites: list[ClaimPlace]
    agreement: float = 0  # the sum of the likeness of every two members

    @property
    def cohesion(self) -> float:
        size = len(self.members)
        return self.agreement / (size * (size - 1) / 2) if size > 1 else 1

    def absorb(self, other: "_Group") -> None:
        self.agreement += other.agreement + dot(self.wording, other.wording)
        self.members += other.members
        self.answers |= other.answers
        self.sites = list(dict.fromkeys(self.sites + other.sites))[:MOST_SITES]
        for term, weight in other.wording.items():
            self.wording[term] = self.wording.get(term, 0) + weight


def group_claims(sources: Sequence[LocatedClaim]) -> list[list[LocatedClaim]]:
    sites = [site_of(source.finding, source.location) for source in sources]
    vectors = by_rarity([weighted(f.title, f.why, f.fix, f.quote, f.where) for f, *_ in sources])
    keys = [_keys(source, site) for source, site in zip(sources, sites, strict=True)]
    bars = {kind: bar + SMALL_ROUND / max(1, len(sources)) for kind, bar in BARS.items()}
    groups = [
        _Group([index], vector, {source.answer}, [site] if site else [])
        for index, (source, vector, site) in enumerate(zip(sources, vectors, sites, strict=True))
    ]
    while True:  # in a large round, copies of a finding crowd out its other wordings until they have been joined
        pairs = candidate_pairs([group.wording for group in groups], [keys[group.members[0]] for group in groups])
        before, groups = len(groups), _joined(groups, pairs, bars)
        if before <= ALL_PAIRS or len(groups) * 3 > before:
            return [[sources[index] for index in sorted(group.members)] for group in groups]


def _keys(source: LocatedClaim, site: ClaimPlace | None) -> list[Hashable]:
    title = source.finding.title
    if not site:
        return [(title,)]
    place = (site.path, site.rows[0] if site.span else site.lines or site.labels or site.quote)
    return [place, (place, title)]


def _joined(groups: list[_Group], pairs: set[tuple[int, int]], bars: dict[PlaceRelation, float]) -> list[_Group]:
    """Best pair first. A pair whose groups have grown since it was scored is scored again when its turn comes."""
    parents = list(range(len(groups)))

    def current(a: int, b: int) -> tuple[int, int, int]:
        while (a, b) != (parents[a], parents[b]):
            a, b = parents[a], parents[b]
        return min(a, b), max(a, b), len(groups[a].members) + len(groups[b].members)

    queue = [(-margin, current(a, b)) for a, b in pairs if (margin := _margin(groups[a], groups[b], bars)) > 0]
    heapq.heapify(queue)
    scored: set[tuple[int, int, int]] = set()
    while queue:
        _, pair = heapq.heappop(queue)
        a, b, _ = now = current(*pair[:2])
        if now == pair:
            small, large = sorted((b, a), key=lambda index: len(groups[index].members))
            groups[large].absorb(groups[small])
            parents[small] = large
        elif a != b and now not in scored:
            scored.add(now)
            if (margin := _margin(groups[a], groups[b], bars)) > 0:
                heapq.heappush(queue, (-margin, now))
    return [group for index, group in enumerate(groups) if parents[index] == index]


def _margin(a: _Group, b: _Group, bars: dict[PlaceRelation, float]) -> float:
    """How far the mean likeness of two groups is above the bar for joining them."""
    likeness = dot(a.wording, b.wording) / (len(a.members) * len(b.members))
    if likeness <= min(bars.values()):
        return 0
    shared = len(a.answers & b.answers) / min(len(a.answers), len(b.answers))
    if not (a.sites and b.sites):
        return likeness - bars[PlaceRelation.UNKNOWN] - shared * SHARED_ANSWER * min(a.cohesion, b.cohesion) ** 2
    relations = [relation(*pair) for pair in product(a.sites, b.sites)]
    bar = sum(map(bars.__getitem__, relations)) / len(relations)
    if shared and PlaceRelation.SAME not in relations and PlaceRelation.UNKNOWN not in relations:
        return 0
    return likeness - max(bar, REPEAT if shared else 0)
