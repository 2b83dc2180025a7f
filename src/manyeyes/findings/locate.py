"""Finds a quote in the material, and computes its place from where it stands."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from manyeyes.core.result import (
    QuoteStatus,
)
from manyeyes.documents.material import Material
from manyeyes.findings.folding import fold
from manyeyes.findings.place_hint import PathIndex
from manyeyes.findings.quote_readings import ELLIPSIS, excerpts, readings
from manyeyes.findings.searchable_piece import SearchablePiece
from manyeyes.findings.text_search import TextSearch

AROUND = 300  # folded characters on each side of the place that a Where names
LONGEST_GAP = 4000
SHORTEST_PART = 8
MOST_NAMESAKES = 20


class Span(NamedTuple):
    piece: int
    start: int
    end: int


@dataclass(frozen=True)
class Location:
    status: QuoteStatus = "none"
    path: str | None = None
    line: int | None = None
    end_line: int | None = None
    place: str | None = None
    removed: bool = False
    span: Span | None = None
    rows: tuple[int, int] = (0, 0)  # first and last line of the piece's text
    settled: bool = False  # the quote stands once, or the Where says which is meant


class _Hit(NamedTuple):
    start: int
    end: int
    exact: bool


class Locator:
    """Keep one for as long as the material is the same: it remembers its index and its answers."""

    def __init__(self, material: Material) -> None:
        self._sheets: list[SearchablePiece] = []
        for piece in material.pieces:
            self._sheets.append(SearchablePiece(piece, self._sheets[-1].high + 1 if self._sheets else 0))
        self._haystack = TextSearch("\n".join(sheet.folded.text for sheet in self._sheets))
        self._paths = PathIndex(piece.path for piece in material.pieces)
        self._known: dict[tuple[str, str], Location] = {}

    def locate(self, quote: str, where: str = "") -> Location:
        if (quote, where) not in self._known:
            self._known[quote, where] = self._locate(quote, where)
        return self._known[quote, where]

    def _locate(self, quote: str, where: str) -> Location:
        named = [self._sheets[index] for index in self._paths.named(where)[:MOST_NAMESAKES]]
        path = named[0].piece.path if len(named) == 1 else None
        if not fold(ELLIPSIS.sub("", quote)):
            return Location("none", path)
        if found := self._search(quote, where, named or (self._sheets if len(self._sheets) == 1 else [])):
            return found
        parts = [self._search(part, where, named) for part in excerpts(quote)]
        if first := next(filter(None, parts), None):
            whole = all(part and part.status == "verified" for part in parts)
            return first if whole else replace(first, status="approximate")
        return Location("not_found", path)

    def _search(self, quote: str, where: str, named: list[SearchablePiece]) -> Location | None:
        anchor = named[0].anchor(where) if len(named) == 1 else None
        scopes = [[(sheet.low, sheet.high) for sheet in named], [(0, len(self._haystack.text))]]
        if anchor:
            for reach in (AROUND * 30, AROUND):
                low, high = anchor[0] - reach * anchor[1], anchor[0] + reach + len(quote)
                scopes.insert(0, [(max(named[0].low, low), min(named[0].high, high))])
        ways = list(readings(quote))
        for search, tried in ((self._whole, ways), (self._in_parts, ways), (self._near, ways[:4])):
            for scope in scopes[-2:] if search == self._near else scopes:
                for way in tried:
                    if hits := [hit for low, high in scope for hit in search(way, low, high)]:
                        found = [(hit.start, self._describe(hit)) for hit in hits]
                        return self._choose(found, quote, anchor if scope is not scopes[-1] else None)
        return None

    def _choose(self, found: list[tuple[int, Location]], quote: str, anchor: tuple[int, bool] | None) -> Location:
        def doubt(entry: tuple[int, Location]) -> tuple[bool, bool, bool, int]:
            at, location = entry
            header = location.line is None and location.place is None
            wrong_side = location.removed != quote.lstrip().startswith("-")
            if anchor and location.span:
                sheet = self._sheets[location.span.piece]
                at = abs(location.rows[0] - sheet.row(sheet.offset(min(anchor[0], sheet.high - 1))))
            return location.status != "verified", header, wrong_side, at

        best = min(found, key=doubt)
        rivals = sum(doubt(entry)[:3] == doubt(best)[:3] for entry in found)
        return replace(best[1], settled=rivals == 1 or anchor is not None)

    def _whole(self, quote: str, low: int, high: int) -> Iterator[_Hit]:
        needle = fold(quote)
        for at in self._haystack.exact(needle, low, high):
            sheet = self._sheets[self._sheet_at(at)]
            start, end = sheet.offset(at), sheet.offset(at + len(needle) - 1) + 1
            if not sheet.cuts_word(start, end):
                yield _Hit(at, at + len(needle), _capitals(sheet.piece.text[start:end]) == _capitals(quote))

    def _in_parts(self, quote: str, low: int, high: int) -> Iterator[_Hit]:
        """Its parts in order, with text left out at an ellipsis or between lines."""
        parts = [
            (needle, not number)
            for stretch in ELLIPSIS.split(quote)
            for number, needle in enumerate(filter(None, map(fold, stretch.split("\n"))))
        ]
        if not parts or parts[0][0] == fold(quote) or sum(len(needle) for needle, _ in parts) < SHORTEST_PART:
            return
        text = self._haystack.text
        key = max(range(len(parts)), key=lambda index: len(parts[index][0]))
        for start in self._haystack.exact(parts[key][0], low, high):
            sheet, starts = self._sheets[self._sheet_at(start)], [start]
            for needle, _ in reversed(parts[:key]):
                starts.insert(0, text.rfind(needle, max(sheet.low, starts[0] - LONGEST_GAP), max(0, starts[0])))
            for index in range(key + 1, len(parts)):
                end = starts[-1] + len(parts[index - 1][0])
                starts.append(text.find(parts[index][0], end, min(sheet.high, end + LONGEST_GAP)))
            if min(starts) >= 0:
                ends = [at + len(needle) for at, (needle, _) in zip(starts, parts, strict=True)]
                gaps = zip(ends, starts[1:], parts[1:], strict=False)
                exact = all(marked or end == at or _only_changes(sheet, end, at) for end, at, (_, marked) in gaps)
                yield _Hit(starts[0], ends[-1], exact)

    def _near(self, quote: str, low: int, high: int) -> Iterator[_Hit]:
        needle = max(map(fold, ELLIPSIS.split(quote)), key=len)
        for start, end in self._haystack.near(needle, low, high):
            if self._sheet_at(start) == self._sheet_at(end - 1):
                yield _Hit(start, end, exact=False)

    def _sheet_at(self, at: int) -> int:
        return bisect_right(self._sheets, at, key=lambda sheet: sheet.low) - 1

    def _describe(self, hit: _Hit) -> Location:
        sheet = self._sheets[index := self._sheet_at(hit.start)]
        span = Span(index, sheet.offset(hit.start), sheet.offset(hit.end - 1) + 1)
        rows = sheet.row(span.start), sheet.row(span.end - 1)
        places = [sheet.piece.place_at(row) for row in range(rows[0], rows[1] + 1)]
        kept = [place for place in places if place.line and not place.removed]
        shown = kept or [place for place in places if place.line] or places
        status: QuoteStatus = "verified" if hit.exact else "approximate"
        first = shown[0]
        return Location(
            status, sheet.piece.path, first.line, shown[-1].line, first.label or None, first.removed, span, rows
        )


def _capitals(text: str) -> str:
    """A quote may start a sentence where the material does not."""
    return "".join(filter(str.isupper, text.lstrip()[1:]))


def _only_changes(sheet: SearchablePiece, end: int, start: int) -> bool:
    """Whether a gap holds just the other side of a diff."""
    signs = {sheet.sign(row) for row in range(sheet.row(sheet.offset(end)), sheet.row(sheet.offset(start - 1)) + 1)}
    return signs in ({"-"}, {"+"})
