"""Exact and near search in one long text, without reading all of it for each needle."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

GRAM = 10
WIDEST_STRIDE = 8
SCANNED = 50_000  # a shorter stretch is quicker to read than to look up
MOST_HITS = 50
COMMON = 30  # a gram with more places says little about where a needle is
NEAR = 0.8
SHORTEST_NEAR = 12
COMPARED = 300


class TextSearch:
    def __init__(self, text: str) -> None:
        self.text = text
        self._stride = min(WIDEST_STRIDE, 1 + len(text) // 100_000)

    @cached_property
    def _index(self) -> tuple[dict[str, int], dict[int, list[int]]]:
        """Each gram's first place, and all places of those that recur: a list for every gram takes twice as long."""
        firsts: dict[str, int] = {}
        recurring: dict[int, list[int]] = {}
        text = self.text
        for at in range(0, len(text), self._stride):
            if (first := firsts.setdefault(text[at : at + GRAM], at)) != at:
                recurring.setdefault(first, [first]).append(at)
        return firsts, recurring

    def _places(self, gram: str) -> list[int]:
        firsts, recurring = self._index
        return recurring.get(first := firsts[gram]) or [first] if gram in firsts else []

    def exact(self, needle: str, low: int, high: int) -> list[int]:
        """The first places between two offsets."""
        indexed = high - low > SCANNED and len(needle) >= GRAM + self._stride - 1
        return sorted(self._look_up(needle, low, high)) if indexed else list(self._scan(needle, low, high))

    def near(self, needle: str, low: int, high: int) -> list[tuple[int, int]]:
        """Start and end of the stretches that are most like the needle, if they are like enough."""
        if len(needle) < SHORTEST_NEAR:
            return []
        votes: Counter[int] = Counter()
        for at in range(min(len(needle), COMPARED) - GRAM + 1):
            if places := self._places(needle[at : at + GRAM]):
                first, last = bisect_left(places, low), bisect_left(places, high)
                if last - first <= COMMON:
                    votes.update(place - at for place in places[first:last])
        scored = [self._compare(needle, start, low, high) for start, _ in votes.most_common(3)]
        best = max((score for score, _ in scored), default=0)
        return sorted({stretch for score, stretch in scored if score == best >= NEAR})

    def _scan(self, needle: str, low: int, high: int) -> Iterator[int]:
        for _ in range(MOST_HITS):
            if (low := self.text.find(needle, low, high)) < 0:
                return
            yield low
            low += 1

    def _look_up(self, needle: str, low: int, high: int) -> Iterator[int]:
        """However the needle lies against the stride, all the grams of one phase are in the index."""
        for phase in range(self._stride):
            offsets = range(phase, min(len(needle), COMPARED) - GRAM + 1, self._stride)
            places, at = min(((self._places(needle[at : at + GRAM]), at) for at in offsets), key=_fewest)
            starts = (place - at for place in places[bisect_left(places, low + at) : bisect_left(places, high)])
            yield from islice((start for start in starts if self.text.startswith(needle, start, high)), MOST_HITS)

    def _compare(self, needle: str, start: int, low: int, high: int) -> tuple[float, tuple[int, int]]:
        """Block by block, since the matcher is quadratic."""
        first, end, matched = None, start, 0
        for at in range(0, len(needle), COMPARED):
            part = needle[at : at + COMPARED]
            slack = len(part) // 4
            begin = max(low, end if at else start - slack)
            window = self.text[begin : min(high, end + len(part) + slack)]
            if sum(part[i : i + 3] in window for i in range(len(part))) < (len(part) - 2) / 2:
                return 0, (0, 0)
            for _, offset, size in SequenceMatcher(None, part, window, autojunk=False).get_matching_blocks():
                if size > 1:
                    first = begin + offset if first is None else first
                    end, matched = begin + offset + size, matched + size
        return (0, (0, 0)) if first is None else (matched / max(len(needle), end - first), (first, end))


def _fewest(entry: tuple[list[int], int]) -> int:
    return len(entry[0])
