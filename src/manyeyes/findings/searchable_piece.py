"""One piece of the material, prepared for search."""

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from manyeyes.core.patterns import lazy
from manyeyes.documents.material import Piece
from manyeyes.findings.folding import FoldedText
from manyeyes.findings.place_hint import labels_in, other_words, read_where

_SIGN = lazy(r"^[-+]", re.MULTILINE)


class SearchablePiece:
    """Offsets called `at` are in the folded text of the whole material, where this piece starts at `low`."""

    def __init__(self, piece: Piece, low: int) -> None:
        self.piece = piece
        self.folded = FoldedText(_SIGN.sub(" ", piece.text) if piece.kind == "diff" else piece.text)
        self.low, self.high = low, low + len(self.folded.text)

    @cached_property
    def _row_starts(self) -> list[int]:
        return [0, *accumulate(len(row) + 1 for row in self.piece.text.split("\n")[:-1])]

    @cached_property
    def _label_rows(self) -> dict[str, int]:
        return {label: place.start for place in reversed(self.piece.places) for label in labels_in(place.label)}

    def offset(self, at: int) -> int:
        return self.folded.to_original(at - self.low)

    def row(self, offset: int) -> int:
        return bisect_right(self._row_starts, offset) - 1

    def sign(self, row: int) -> str:
        """A diff line's first column."""
        start = self._row_starts[row]
        return self.piece.text[start : start + 1] if self.piece.kind == "diff" else ""

    def cuts_word(self, start: int, end: int) -> bool:
        """Such as "12 days" in "112 days"."""
        pairs = (self.piece.text[max(0, edge - 1) : edge + 1] for edge in (start, end))
        return any(len(pair) == 2 and pair.isascii() and pair.isalnum() for pair in pairs)

    def anchor(self, where: str) -> tuple[int, bool] | None:
        """Where the reviewer points, and whether at the quote itself rather than at a heading above it."""
        claim = read_where(where)
        if rows := [self._label_rows[label] for label in claim.labels if label in self._label_rows]:
            return self._at_row(max(rows)), False
        if claim.lines and (row := self._row_of_line(claim.lines[0])) is not None:
            return self._at_row(row), claim.lines[0] == claim.lines[1]
        for word in other_words(where, self.piece.path)[:3]:
            if found := re.search(rf"{re.escape(word)}(?<!\w{re.escape(word)})\b", self.piece.text):
                return self._at_row(self.row(found.start())), False
        return None

    def _at_row(self, row: int) -> int:
        return self.low + self.folded.from_original(self._row_starts[min(row, len(self._row_starts) - 1)])

    @cached_property
    def _runs(self) -> list[tuple[int, int, int]]:
        """First line, first row and last row of each stretch of the file as it is."""
        places = self.piece.places
        ends = [*(place.start for place in places[1:]), len(self._row_starts)]
        runs = zip(places, ends, strict=True)
        return sorted((run.line, run.start, end - 1) for run, end in runs if run.line and not run.removed)

    def _row_of_line(self, line: int) -> int | None:
        after = bisect_right(self._runs, line, key=lambda run: run[0])
        around = self._runs[max(0, after - 1) : after + 1]
        rows = [(min(max(row + line - first, row), last), row + line - first) for first, row, last in around]
        return min(rows, key=lambda pair: abs(pair[0] - pair[1]))[0] if rows else None
