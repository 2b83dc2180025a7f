"""The material, with each finding marked in place."""

from collections import deque
from collections.abc import Iterator, Sequence

from manyeyes.core.result import (
    Finding,
)
from manyeyes.core.wording import count, shorten, some_of
from manyeyes.documents.material import Material, Piece, Place
from manyeyes.report.html.excerpts import Mark, Run, runs, windows
from manyeyes.report.html.markup import inline, text

WHOLE_CHARACTERS = 100_000
WHOLE_LINES = 1_500
_PROSE = (".md", ".markdown", ".txt", ".rst", ".adoc", ".tex")


def marks_in(material: Material | None, findings: Sequence[Finding]) -> dict[int, list[Mark]]:
    """By the index of the piece."""
    marks: dict[int, list[Mark]] = {}
    for number, finding in enumerate(findings, 1):
        if material and (span := finding.span) and span.piece < len(material.pieces):
            end = min(span.end, len(material.pieces[span.piece].text.removesuffix("\n")))
            if span.start < end:
                mark = Mark(span.start, end, number, finding.severity, finding.title, finding.is_refuted)
                marks.setdefault(span.piece, []).append(mark)
    return marks


def material_view(material: Material, marks: dict[int, list[Mark]]) -> Iterator[str]:
    pieces = material.pieces
    characters, lines = sum(len(piece.text) for piece in pieces), sum(piece.text.count("\n") for piece in pieces)
    whole = characters <= WHOLE_CHARACTERS and lines <= WHOLE_LINES
    if not whole:
        shown = "only excerpts around the findings are shown" if marks else "it is not shown"
        yield f'<p class="quiet">The material is long ({count(characters, "character")}), so {shown} here.</p>'
    for index, piece in enumerate(pieces):
        if whole or index in marks:
            here = marks.get(index, [])
            prose = piece.kind in ("word", "pdf") or (piece.kind == "text" and piece.path.lower().endswith(_PROSE))
            yield (
                f'<details class="panel file"{" open" if here or len(pieces) == 1 else ""}><summary>'
                f'<bdi>{text(piece.path)}</bdi> <span class="quiet">{f"{len(here):,} marked" if here else ""}</span>'
                f'</summary><div class="lines{" prose" if prose else ""}">'
            )
            yield from _Lines(piece, here).within([(0, len(piece.text))] if whole else windows(piece.text, here))
            yield "</div></details>"
    if not whole and (rest := [piece.path for index, piece in enumerate(pieces) if index not in marks]):
        yield f'<p class="quiet">Not shown, as nothing is marked there: {text(some_of(rest, 30))}.</p>'


class _Lines:
    """One pass over a piece, its marks and its runs."""

    def __init__(self, piece: Piece, marks: Sequence[Mark]) -> None:
        self._piece, self._text, self._label = piece, piece.text.removesuffix("\n"), ""
        self._runs: deque[Run] = deque(runs(marks))
        self._marks = deque(sorted(marks, key=lambda mark: mark.end))

    def within(self, stretches: Sequence[tuple[int, int]]) -> Iterator[str]:
        at = index = 0
        for start, end in stretches:
            if start > at:
                yield self._fold(at, start)
            index += self._text.count("\n", at, start)
            for offset, line in enumerate(lines := self._text[start:end].split("\n")):
                yield self._line(self._piece.place_at(index + offset), start, start + len(line))
                start += len(line) + 1
            at, index = end, index + len(lines) - 1
        if at < len(self._text):
            yield self._fold(at, len(self._text))

    def _fold(self, start: int, end: int) -> str:
        lines = self._text.count("\n", start, end) - 1 + (start == 0) + (end == len(self._text))
        skipped = count(lines, "line") if lines > 0 else count(end - start, "character")
        return f'<div class="fold">{skipped} not shown</div>'

    def _line(self, place: Place, start: int, end: int) -> str:
        label = f'<div class="label">{text(place.label)}</div>' if place.label not in ("", self._label) else ""
        self._label = place.label
        return (
            f'{label}<div class="line{self._change(place, start)}" data-line="{place.line or ""}">'
            f'<span dir="{"ltr" if self._piece.kind == "diff" else "auto"}">{"".join(self._marked(start, end))}</span>'
            f"</div>{''.join(map(_pin, sorted(self._ended(end), key=lambda mark: mark.number)))}"
        )

    def _change(self, place: Place, start: int) -> str:
        if self._piece.kind != "diff":
            return ""
        if place.removed:
            return " removed"
        return " header" if place.line is None else " added" if self._text.startswith("+", start) else ""

    def _marked(self, at: int, end: int) -> Iterator[str]:
        while self._runs and (run := self._runs[0]).start < end:
            first, last = max(run.start, at), min(run.end, end)
            if first < last:
                kind = run.severity + (" overlap" if run.depth > 1 else "")
                yield f'{text(self._text[at:first])}<mark class="{kind}">{text(self._text[first:last])}</mark>'
                at = last
            if run.end > end:
                break
            self._runs.popleft()
        yield text(self._text[at:end])

    def _ended(self, end: int) -> Iterator[Mark]:
        while self._marks and self._marks[0].end <= end + 1:
            yield self._marks.popleft()


def _pin(mark: Mark) -> str:
    kind = "refuted" if mark.refuted else mark.severity
    return (
        f'<a class="pin {kind}" id="m{mark.number}" href="#f{mark.number}" data-finding="{mark.number}">'
        f"<b>{mark.number} · {kind}</b> <bdi>{inline(shorten(mark.title, 120))}</bdi></a>"
    )
