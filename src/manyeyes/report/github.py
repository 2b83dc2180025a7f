"""A pull-request review, as the body of GitHub's "create a review" call."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from manyeyes.core.lookup import Json
from manyeyes.core.result import (
    Finding,
    Result,
)
from manyeyes.core.wording import count
from manyeyes.documents.material import Material
from manyeyes.report.inert import inert, inert_block
from manyeyes.report.plain import anchor_text, caveats, explanation, from_top, place, remarks
from manyeyes.report.pull_marks import Mark, finding_mark, marker, repeated, round_mark, standing_mark
from manyeyes.report.wording import gaps, headline

MOST_COMMENTS = 50
MOST_BODY = 60_000  # GitHub takes 65,536 characters
MOST_LISTED = 20

Spot = tuple[str, str, int]  # path, side and line


def lines_of(material: Material | None, top: str = "", kinds: Container[str] = ("diff",)) -> dict[Spot, str]:
    """The text of each numbered line, without a diff's sign."""
    lines = {}
    for piece in material.pieces if material else ():
        path = from_top(piece.path, material.root if material else "", top)
        for index, text in enumerate(piece.text.removesuffix("\n").split("\n") if piece.kind in kinds else ()):
            if (at := piece.place_at(index)).line:
                lines[path, "LEFT" if at.removed else "RIGHT", at.line] = text[1:] if piece.kind == "diff" else text
    return lines


@dataclass(frozen=True)
class PullReview:
    result: Result
    material: Material | None
    top: str = ""  # the root of the repository
    posted: Sequence[Mark] = ()  # in our earlier reviews, oldest first

    def is_news(self) -> bool:
        if round_mark(self.result) in self.posted:
            return False
        standings = [mark for mark in self.posted if mark.kind == "standing"]
        return bool(self._fresh()) or standings[-1:] != [standing_mark(self.result)]

    def payload(self, shown: Container[Spot], commit: str = "") -> Json:
        """Findings on the `shown` lines become inline comments, and the others go in the body."""
        fresh = self._fresh()
        comments: list[Json] = []
        rest = []
        for finding, mark in fresh:
            if len(comments) < MOST_COMMENTS and (anchor := _anchor(finding, shown)):
                comments.append(anchor | {"body": "\n\n".join([*_finding(finding, placed=True), marker([mark])])})
            else:
                rest.append(("\n\n".join(_finding(finding, placed=False)), [mark]))
        rest += [(f"**{inert(title)}**\n\n{inert_block(text, 6000)}", []) for title, text in remarks(self.result)]
        opening = self._opening(len(comments), len(self.result.findings) - len(fresh))
        body = _body(opening, rest, [round_mark(self.result), standing_mark(self.result)])
        return ({"commit_id": commit} if commit else {}) | {"event": "COMMENT", "body": body, "comments": comments}

    def _fresh(self) -> list[tuple[Finding, Mark]]:
        root = self.material.root if self.material else ""
        findings = [replace(f, path=f.path and from_top(f.path, root, self.top)) for f in self.result.findings]
        marks = [finding_mark(f.path or "", anchor_text(f, self.material), f.title) for f in findings]
        old = repeated(marks, self.posted)
        return [pair for index, pair in enumerate(zip(findings, marks, strict=True)) if index not in old]

    def _opening(self, inline: int, earlier: int) -> str:
        blocks = [f"**{inert(headline(self.result))}**"]
        for lines in (list(gaps(self.result, 10)), list(caveats(self.result))):
            more = [f"and {len(lines) - MOST_LISTED} more in the report"] if lines[MOST_LISTED:] else []
            blocks.append("\n".join(f"- {inert(line, 400)}" for line in (*lines[:MOST_LISTED], *more)))
        name = self.material.name if self.material and self.material.pull else "files outside GitHub"
        blocks.append(
            f"AI models reviewed {inert(name)}, through manyeyes."
            + (f" Inline: {count(inline, 'finding')}." if inline else "")
            + (f" Posted earlier and still open: {count(earlier, 'finding')}." if earlier else "")
        )
        return "\n\n".join(filter(None, blocks))


def _body(opening: str, entries: list[tuple[str, list[Mark]]], marks: list[Mark]) -> str:
    """What does not fit is counted, and is not marked as posted."""
    blocks, room = [opening], MOST_BODY - len(opening)
    for index, (text, own) in enumerate(entries):
        if (room := room - len(text) - len(marker(own))) < 0:
            blocks.append(f"**{len(entries) - index} more did not fit here: see report.md.**")
            break
        blocks.append(text)
        marks = marks + own
    return "\n\n---\n\n".join(blocks) + f"\n\n{marker(marks)}"


def _anchor(finding: Finding, shown: Container[Spot]) -> Json | None:
    path, side, first = finding.path, "LEFT" if finding.removed else "RIGHT", finding.line
    if not path or not first or (path, side, first) not in shown or finding.quote_status == "not_found":
        return None
    last = finding.end_line or first
    if last > first and all((path, side, line) in shown for line in range(first, last + 1)):
        return {"path": path, "start_line": first, "start_side": side, "line": last, "side": side}
    return {"path": path, "line": first, "side": side}


def _finding(finding: Finding, *, placed: bool) -> Iterator[str]:
    yield f"**{finding.severity.capitalize()}:** {inert(finding.title, 300)}"
    if not placed and place(finding):
        yield f"At {inert(place(finding), 300)}"
    if not placed and finding.quote:
        yield inert_block(finding.quote)
    yield from map(inert, explanation(finding))
