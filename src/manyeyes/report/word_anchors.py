"""Ties a comment to the quoted words, by splitting the runs at their two ends."""

from copy import deepcopy
from difflib import SequenceMatcher
from itertools import count, takewhile
from typing import NamedTuple

from lxml import etree

from manyeyes.report.word_copy import SPACE, Element

_UNSEEN = {"del", "moveFrom", "txbxContent", "ruby", "AlternateContent"}


class Point(NamedTuple):
    line: int
    column: int


class Anchors:
    def __init__(self, body: Element, paragraphs: list[Element], lines: list[str]) -> None:
        self._body, self._paragraphs, self._lines = body, paragraphs, lines
        self._w = f"{{{etree.QName(body).namespace}}}"
        taken = (each.get(self._w + "id", "") for each in body.iter("*"))
        self._change_ids = count(max((int(key) for key in taken if key.isdecimal()), default=0) + 1)
        self._opening: Element | None = None  # the last mark of the comments at the start

    def in_body(self, point: Point) -> bool:
        return point.line < len(self._paragraphs)

    def around(self, key: str, start: Point, end: Point) -> None:
        if not self.in_body(end) or (end.column == 0 and end.line > start.line):
            line = min(end.line, len(self._paragraphs)) - 1
            end = Point(line, len(self._lines[line]))
        if start.line < end.line and start.column >= len(self._lines[start.line]):
            start = Point(start.line + 1, 0)
        first = last = None
        if start.line < end.line or self._offset(start) < self._offset(end):  # a clause's number has no run
            first, last = self._run_at(start, ending=False), self._run_at(end, ending=True)
        opening, closing = self._mark("commentRangeStart", key), self._mark("commentRangeEnd", key)
        first.addprevious(opening) if first is not None else self._open(self._host(start.line), opening)
        last.addnext(closing) if last is not None else self._host(end.line).append(closing)
        # Outside any tracked insertion, or rejecting that would take the comment along.
        outermost = [closing, *takewhile(lambda each: each.tag != self._w + "p", closing.iterancestors())][-1]
        outermost.addnext(self._reference(key))

    def at_note(self, key: str, label: str) -> None:
        """Text outside the body: on the paragraph that cites the note, or else at the start."""
        for index, line in enumerate(self._lines[: len(self._paragraphs)]):
            if f"[{label}]" in line:
                return self.around(key, Point(index, 0), Point(index, len(line)))
        return self.at_start(key)

    def at_start(self, key: str) -> None:
        for mark in (self._mark("commentRangeStart", key), self._mark("commentRangeEnd", key), self._reference(key)):
            self._open(self._host(0), mark) if self._opening is None else self._opening.addnext(mark)
            self._opening = mark

    def _open(self, paragraph: Element, mark: Element) -> None:
        if self._opening is not None and self._opening.getparent() is paragraph:
            self._opening.addnext(mark)
        else:
            paragraph.insert(int(paragraph.find(self._w + "pPr") is not None), mark)

    def _host(self, line: int) -> Element:
        """Word shows no comment inside a text box, so the paragraph that holds the box takes it."""
        if not self._paragraphs:
            self._paragraphs = [self._body.makeelement(self._w + "p")]
            self._body.insert(0, self._paragraphs[0])
        return [self._paragraphs[line], *self._paragraphs[line].iterancestors(self._w + "p")][-1]

    def _texts(self, line: int) -> list[Element]:
        """The line's w:t elements. Paragraphs whose end was deleted run on into it."""
        w, paragraph = self._w, self._paragraphs[line]
        ends = (f"{w}pPr/{w}rPr/{w}del", f"{w}pPr/{w}rPr/{w}moveFrom")
        before = paragraph.itersiblings(w + "p", w + "tbl", preceding=True)
        joined = [*takewhile(lambda each: any(each.find(end) is not None for end in ends), before)][::-1]
        return [
            text
            for each in (*joined, paragraph)
            for text in each.iter(w + "t")
            if _UNSEEN.isdisjoint(etree.QName(above).localname for above in text.iterancestors())
        ]

    def _offset(self, point: Point) -> int:
        """From a column of the line as it was sent, with its labels, to one in the paragraph's own text."""
        own, line = "".join(text.text or "" for text in self._texts(point.line)), self._lines[point.line]
        if line.endswith(own.strip()):
            return max(0, len(own.rstrip()) - (len(line) - point.column))
        blocks = SequenceMatcher(None, line, own, autojunk=False).get_matching_blocks()
        return next((b + max(0, point.column - a) for a, b, size in blocks if point.column <= a + size), len(own))

    def _run_at(self, point: Point, *, ending: bool) -> Element | None:
        """The run that starts, or ends, exactly there."""
        offset = self._offset(point)
        for text in self._texts(point.line):
            size = len(text.text or "")
            if size and (0 < offset <= size if ending else 0 <= offset < size):
                return self._split(text, offset, ending=ending)
            offset -= size
        return None

    def _split(self, text: Element, offset: int, *, ending: bool) -> Element:
        run, words = next(text.iterancestors()), text.text or ""
        moved = [*text.itersiblings()]
        if 0 < offset < len(words):
            moved.insert(0, run.makeelement(text.tag, {SPACE: "preserve"}))
            text.text, moved[0].text = words[:offset], words[offset:]
            text.set(SPACE, "preserve")
        elif offset == 0:
            if all(each.tag == self._w + "rPr" for each in text.itersiblings(preceding=True)):
                return run
            moved.insert(0, text)
        elif not moved:
            return run
        rest = run.makeelement(run.tag)
        rest.extend([*map(deepcopy, run.findall(self._w + "rPr")), *moved])
        for change in rest.iterfind(f"{self._w}rPr/{self._w}rPrChange"):
            change.set(self._w + "id", str(next(self._change_ids)))
        run.addnext(rest)
        return run if ending else rest

    def _mark(self, name: str, key: str) -> Element:
        return self._body.makeelement(self._w + name, {self._w + "id": key})

    def _reference(self, key: str) -> Element:
        run = self._body.makeelement(self._w + "r")
        run.append(self._mark("commentReference", key))
        return run
