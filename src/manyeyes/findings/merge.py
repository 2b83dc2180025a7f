"""Groups the findings that describe one problem: average linkage on wording, against a bar that the places set."""

import heapq
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from manyeyes.findings.finding import Finding
from manyeyes.findings.locate import Location
from manyeyes.findings.neighbours import candidate_pairs
from manyeyes.findings.sites import Relation, Site, relation, site_of
from manyeyes.findings.terms import Vector, by_rarity, dot, weighted

BARS = {Relation.SAME: 0.08, Relation.NEARBY: 0.14, Relation.UNKNOWN: 0.1, Relation.LINKED: 0.25, Relation.APART: 3.0}
SHARED_ANSWER = 0.05  # added when every answer of the smaller group is in the other too
REPEAT = 0.7  # the bar for two placed findings of one answer: its author holds them to be different
MOST_SITES = 3


class Source(NamedTuple):
    finding: Finding
    vendor: str
    answer: int
    location: Location


@dataclass
class _Group:
    members: list[int]
    wording: Vector  # the sum of the members'
    answers: set[int]
    sites: list[Site]

    def absorb(self, other: "_Group") -> None:
        self.members += other.members
        self.answers |= other.answers
        self.sites = list(dict.fromkeys(self.sites + other.sites))[:MOST_SITES]
        for term, weight in other.wording.items():
            self.wording[term] = self.wording.get(term, 0) + weight


def group_sources(sources: Sequence[Source]) -> list[list[Source]]:
    wordings = [weighted(f.title, f.why, f.fix, f.quote) for f, *_ in sources]
    sites = [site_of(s.finding, s.location, frozenset(words)) for s, words in zip(sources, wordings, strict=True)]
    vectors = by_rarity(wordings)
    pairs = candidate_pairs(vectors, [_keys(source, site) for source, site in zip(sources, sites, strict=True)])
    groups = [
        _Group([index], vector, {source.answer}, [site] if site else [])
        for index, (source, vector, site) in enumerate(zip(sources, vectors, sites, strict=True))
    ]
    _join(groups, pairs)
    leaders = (group for index, group in enumerate(groups) if group.members[0] == index)
    return [[sources[index] for index in sorted(group.members)] for group in leaders]


def _keys(source: Source, site: Site | None) -> list[Hashable]:
    title = source.finding.title
    if not site:
        return [(title,)]
    place = (site.path, site.rows[0] if site.span else site.lines or site.labels or site.quote)
    return [place, (place, title)]


def _join(groups: list[_Group], pairs: set[tuple[int, int]]) -> None:
    """Best pair first. A pair whose groups have grown since it was scored is scored again when its turn comes."""
    queue = [(-margin, a, b, 0) for a, b in pairs if (margin := _margin(groups[a], groups[b])) > 0]
    heapq.heapify(queue)
    scored: set[tuple[int, int, int]] = set()
    while queue:
        _, a, b, version = heapq.heappop(queue)
        one, other = groups[a], groups[b]
        if one is other:
            continue
        now = (*sorted((one.members[0], other.members[0])), len(one.members) + len(other.members) - 2)
        if (a, b, version) == now:
            small, large = sorted((other, one), key=lambda group: len(group.members))
            large.absorb(small)
            for member in small.members:
                groups[member] = large
        elif (key := (now[0], now[1], now[2])) not in scored:
            scored.add(key)
            if (margin := _margin(one, other)) > 0:
                heapq.heappush(queue, (-margin, *key))


def _margin(a: _Group, b: _Group) -> float:
    likeness = dot(a.wording, b.wording) / (len(a.members) * len(b.members))
    if likeness <= BARS[Relation.SAME] / 2:
        return 0
    shared = len(a.answers & b.answers) / min(len(a.answers), len(b.answers))
    if not (a.sites and b.sites):
        return likeness - BARS[Relation.UNKNOWN] - SHARED_ANSWER * shared
    relations = [relation(*pair) for pair in product(a.sites, b.sites)]
    bar = sum(map(BARS.__getitem__, relations)) / len(relations)
    if shared and Relation.SAME not in relations and Relation.UNKNOWN not in relations:
        return 0
    return likeness - max(bar, REPEAT if shared else 0)
