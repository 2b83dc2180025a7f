"""Paragraphs, tables and text boxes, as lines."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from manyeyes.core.patterns import lazy
from manyeyes.documents.word.inline import Inline
from manyeyes.documents.word.numbering import Numbering
from manyeyes.documents.word.package import Package, W, local, value

_TYPED_CLAUSE = lazy(r"(\d{1,3}(?:\.\d{1,2})+|\d{1,3}(?=\.))\.?\s+[A-Z“\"]")


class Line(NamedTuple):
    text: str
    paragraph: Element
    clause: str = ""


class Blocks:
    def __init__(self, package: Package) -> None:
        self.inline = Inline()
        self._package = package
        self._numbering = Numbering(package)
        self._tables = 0
        self._relations = {package.main: package.relations(package.main)}

    def story(self, part: str, element: Element) -> Iterator[Line]:
        """The body, a header or a note."""
        if part not in self._relations:
            self._relations[part] = self._package.relations(part)
        self.inline.relations = self._relations[part]
        yield from self._lines(element, "")
        self.inline.end_story()

    def _lines(self, container: Element, prefix: str) -> Iterator[Line]:
        blocks = list(_within(container, "p", "tbl", "altChunk"))
        carried = ""
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            if local(block) == "tbl":
                yield from self._table(block, prefix)
            elif local(block) == "altChunk":
                self.inline.met.add("object")
            else:
                text, carried = carried + self.inline.text(block), ""
                boxes, self.inline.boxes = self.inline.boxes, []
                if not _has_lost_its_end(block):
                    yield from self._paragraph(block, text, prefix)
                elif following is not None and local(following) == "p":
                    carried = text
                elif text.strip():
                    yield from self._paragraph(block, text, prefix)
                for box in boxes:
                    yield from self._lines(box, "[text box] ")

    def _paragraph(self, paragraph: Element, text: str, prefix: str) -> Iterator[Line]:
        number = self._numbering.next(paragraph)
        if text.strip() or number.clause:
            typed = _TYPED_CLAUSE.match(text)
            shown = f"{prefix}{number.shown} {text.strip()}" if number.shown else prefix + text.strip()
            yield Line(shown.rstrip(), paragraph, number.clause or (typed[1] if typed else ""))

    def _table(self, table: Element, prefix: str) -> Iterator[Line]:
        self._tables += 1
        name = f"{prefix}[table {self._tables}"
        rows = (row for row in _within(table, "tr") if value(row, "trPr", "del") is None)
        for number, row in enumerate(rows, 1):
            column = 1 + int(value(row, "trPr", "gridBefore") or 0)
            for cell in _within(row, "tc"):
                if value(cell, "tcPr", "cellDel") is None:
                    yield from self._lines(cell, f"{name}, row {number}, col {column}] ")
                    column += int(value(cell, "tcPr", "gridSpan") or 1)


def _within(container: Element, *names: str) -> Iterator[Element]:
    """Children, seen through content controls and other wrappers."""
    for child in container:
        name = local(child)
        if name in names and child.tag.startswith(W):
            yield child
        elif name == "AlternateContent":
            yield from next((found for choice in child if (found := list(_within(choice, *names)))), ())
        elif name not in ("del", "moveFrom") and not name.endswith("Pr"):
            yield from _within(child, *names)


def _has_lost_its_end(paragraph: Element) -> bool:
    """Once that is accepted, what is left of it runs on into the next paragraph."""
    return any(value(paragraph, "pPr", "rPr", change) is not None for change in ("del", "moveFrom"))
