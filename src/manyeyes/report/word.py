"""A copy of a Word file with the findings as comments. All else in it stays as it is."""

from collections.abc import Iterator

from manyeyes.core.result import (
    Finding,
    Result,
)
from manyeyes.documents.material import Material, Piece
from manyeyes.report.plain import caveats, explanation, place, remarks
from manyeyes.report.word_anchors import Anchors, Point
from manyeyes.report.word_copy import WordCopy
from manyeyes.report.wording import gaps, headline


def with_comments(data: bytes, result: Result, material: Material, piece: Piece) -> bytes:
    """`piece` is the text of `data`, as it was reviewed."""
    copy = WordCopy(data)
    anchors = Anchors(copy.body, copy.paragraphs(), piece.text.split("\n"))
    others = {each.path for each in material.pieces if each.kind == "word"} - {piece.path}
    anchors.at_start(copy.add_comment([headline(result), *gaps(result, 30), *caveats(result)]))
    for finding in result.findings:
        if finding.path in others:  # it is in that file's copy
            continue
        span = finding.span if finding.path == piece.path else None
        start, end = (_point(piece, span.start), _point(piece, span.end)) if span else (None, None)
        if start and end and anchors.in_body(start):
            anchors.around(copy.add_comment(list(_paragraphs(finding, placed=True))), start, end)
        else:
            comment = copy.add_comment(list(_paragraphs(finding, placed=False)))
            anchors.at_note(comment, finding.place or "") if span else anchors.at_start(comment)
    for title, text in remarks(result):
        anchors.at_start(copy.add_comment([title, text]))
    return copy.saved()


def _point(piece: Piece, offset: int) -> Point:
    return Point(piece.text.count("\n", 0, offset), offset - piece.text.rfind("\n", 0, offset) - 1)


def _paragraphs(finding: Finding, *, placed: bool) -> Iterator[str]:
    yield f"{finding.severity.capitalize()}: {finding.title}"
    if not placed:
        yield from (f"{k}: {text}" for k, text in (("Place", place(finding)), ("Quote", finding.quote)) if text)
    yield from explanation(finding)
