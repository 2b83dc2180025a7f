"""A whole Word file: its body, then its notes, comments, headers and footers."""

import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from manyeyes.core.wording import count
from manyeyes.documents.limits import UnusableError
from manyeyes.documents.material import LeftOut, Material, Piece, Place
from manyeyes.documents.word.blocks import BlockReader
from manyeyes.documents.word.inline import SpecialContent
from manyeyes.documents.word.package import Package, W

_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, RuntimeError, OSError)
_TRACKED_CHANGES = {W + name for name in ("ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel")}
_PARTS_BESIDE_BODY = ("footnotes", "endnotes", "comments", "header", "footer")
_REMARKS = {
    SpecialContent.PICTURE: "its pictures and charts are not included",
    SpecialContent.HIDDEN_TEXT: "it has hidden text, which is included and marked as hidden",
    SpecialContent.STRUCK_TEXT: "it has struck-through text, which is included as ~~text~~",
}


class _LabelledLine(NamedTuple):
    label: str  # such as "clause 4.2" or "footnote 1"
    text: str


def read_word(path: str, data: bytes) -> Material | None:
    """None for a zip of another kind."""
    try:
        package = Package(data)
        if not package.is_word():
            return None
        return _material(path, package)
    except _DAMAGE:
        raise UnusableError("a damaged Word file", "Open it in Word, and save it again as .docx.") from None


def body_paragraphs(package: Package) -> Iterator[tuple[Element, str]]:
    """Each w:p of the body that is sent, with its text. The nth of them is line n of the piece."""
    for line in BlockReader(package).body():
        yield line.paragraph, line.text


def _material(path: str, package: Package) -> Material:
    reader = BlockReader(package)
    lines = list(_body(reader))
    for label, text in chain(_cited_notes(package, reader), _headers_and_footers(package, reader), _diagrams(package)):
        lines.append(_LabelledLine(label, f"[{label}] {text}"))

    special_content = reader.inline.special_content
    if special_content and not lines:
        raise UnusableError("it holds pictures or embedded files, but no text", "Export its text with OCR.")
    left_out = []
    if SpecialContent.EMBEDDED_FILE in special_content:
        reason = "a file embedded in it; export the document as PDF to include that"
        left_out.append(LeftOut(path, reason, unread=True))
    notes = tuple(f"{path}: {remark}" for remark in _remarks(package, reader))
    return Material(path, (_piece(path, lines),), tuple(left_out), notes)


def _piece(path: str, lines: list[_LabelledLine]) -> Piece:
    if not lines:
        return Piece(path, "", "word", (Place(0),))
    texts = []
    places = []
    for index, line in enumerate(lines):
        texts.append(line.text + "\n")
        places.append(Place(index, label=line.label))
    return Piece(path, "".join(texts), "word", tuple(places))


def _body(reader: BlockReader) -> Iterator[_LabelledLine]:
    for number, line in enumerate(reader.body(), 1):
        if line.clause:
            yield _LabelledLine(f"clause {line.clause}", line.text)
        else:
            yield _LabelledLine(f"paragraph {number}", line.text)


def _cited_notes(package: Package, reader: BlockReader) -> Iterator[_LabelledLine]:
    """A note whose mark was deleted goes with it."""
    for kind in ("footnote", "endnote", "comment"):
        notes_by_id = {}
        for part in package.related(kind + "s"):
            for note in package.part(part):
                notes_by_id[note.get(W + "id")] = (part, note)

        cited = dict(reader.inline.note_numbers[kind])  # a copy, since a note may cite another
        for note_id, number in cited.items():
            part, note = notes_by_id[note_id]
            for line in reader.story(part, note):
                yield _LabelledLine(f"{kind} {number}", line.text)


def _headers_and_footers(package: Package, reader: BlockReader) -> Iterator[_LabelledLine]:
    """Each section may repeat the same header, which is given only once."""
    for kind in ("header", "footer"):
        seen = set()
        for part in package.related(kind):
            for line in reader.story(part, package.part(part)):
                if line.text not in seen:
                    seen.add(line.text)
                    yield _LabelledLine(kind, line.text)


def _diagrams(package: Package) -> Iterator[_LabelledLine]:
    """The text of SmartArt."""
    for number, part in enumerate(package.related("diagramData"), 1):
        for paragraph in package.part(part).iterfind(".//{*}p"):
            words = "".join(paragraph.itertext()).split()
            if words:
                yield _LabelledLine(f"diagram {number}", " ".join(words))


def _remarks(package: Package, reader: BlockReader) -> Iterator[str]:
    """How the text that is sent differs from what Word shows."""
    if _has_tracked_changes(package):
        yield "it has tracked changes, and is read as if all were accepted"
    comment_count = len(reader.inline.note_numbers["comment"])
    if comment_count:
        yield f"its text includes {count(comment_count, 'comment')} from the margin"
    for content, remark in _REMARKS.items():
        if content in reader.inline.special_content:
            yield remark


def _has_tracked_changes(package: Package) -> bool:
    parts = [package.main]
    for kind in _PARTS_BESIDE_BODY:
        parts += package.related(kind)
    for part in parts:
        for element in package.part(part).iter():
            if element.tag in _TRACKED_CHANGES:
                return True
    return False
