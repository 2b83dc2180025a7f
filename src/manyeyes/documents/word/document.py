"""A whole Word file: its body, then its notes, comments, headers and footers."""

import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import Element, ParseError

from manyeyes.core.wording import count
from manyeyes.documents.limits import UnusableError
from manyeyes.documents.material import LeftOut, Material, Piece, Place
from manyeyes.documents.word.blocks import Blocks
from manyeyes.documents.word.package import Package, W

_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, RuntimeError, OSError)
_CHANGES = {W + name for name in ("ins", "del", "moveFrom", "moveTo", "cellIns", "cellDel")}
_STORIES = ("footnotes", "endnotes", "comments", "header", "footer")
_NOTES = {
    "picture": "its pictures and charts are not included",
    "hidden": "it has hidden text, which is included and marked as hidden",
    "struck": "it has struck-through text, which is included as ~~text~~",
}


def body_paragraphs(package: Package) -> Iterator[tuple[Element, str]]:
    """Each w:p of the body that is sent, with its text. The nth of them is line n of the piece."""
    for line in Blocks(package).story(package.main, package.part(package.main)):
        yield line.paragraph, line.text


def read_word(path: str, data: bytes) -> Material | None:
    """None for a zip of another kind."""
    try:
        package = Package(data)
        return _material(path, package) if package.is_word() else None
    except _DAMAGE:
        raise UnusableError("a damaged Word file", "Open it in Word, and save it again as .docx.") from None


def _material(path: str, package: Package) -> Material:
    blocks = Blocks(package)
    lines = [
        (f"clause {line.clause}" if line.clause else f"paragraph {number}", line.text)
        for number, line in enumerate(blocks.story(package.main, package.part(package.main)), 1)
    ]
    lines += [(label, f"[{label}] {text}") for label, text in (*_notes(package, blocks), *_margins(package, blocks))]
    if not lines and blocks.inline.met:
        raise UnusableError("it holds pictures or embedded files, but no text", "Export its text with OCR.")
    places = tuple(Place(index, label=label) for index, (label, _) in enumerate(lines))
    piece = Piece(path, "".join(f"{text}\n" for _, text in lines), "word", places or (Place(0),))
    embedded = LeftOut(path, "a file embedded in it; export the document as PDF to include that", unread=True)
    notes = tuple(f"{path}: {note}" for note in _disclosures(package, blocks))
    return Material(path, (piece,), (embedded,) if "object" in blocks.inline.met else (), notes)


def _notes(package: Package, blocks: Blocks) -> Iterator[tuple[str, str]]:
    """Only those that are cited: a note whose mark was deleted goes with it."""
    for kind in ("footnote", "endnote", "comment"):
        notes = {
            note.get(W + "id"): (part, note) for part in package.related(kind + "s") for note in package.part(part)
        }
        for key, number in list(blocks.inline.cited[kind].items()):
            for line in blocks.story(*notes[key]):
                yield f"{kind} {number}", line.text


def _margins(package: Package, blocks: Blocks) -> Iterator[tuple[str, str]]:
    for kind in ("header", "footer"):
        texts = (line.text for part in package.related(kind) for line in blocks.story(part, package.part(part)))
        yield from ((kind, text) for text in dict.fromkeys(texts))
    for number, part in enumerate(package.related("diagramData"), 1):
        for paragraph in package.part(part).iterfind(".//{*}p"):
            if text := " ".join("".join(paragraph.itertext()).split()):
                yield f"diagram {number}", text


def _disclosures(package: Package, blocks: Blocks) -> Iterator[str]:
    parts = [package.main, *(part for kind in _STORIES for part in package.related(kind))]
    if any(element.tag in _CHANGES for part in parts for element in package.part(part).iter()):
        yield "it has tracked changes, and is read as if all were accepted"
    if comments := len(blocks.inline.cited["comment"]):
        yield f"its text includes {count(comments, 'comment')} from the margin"
    yield from (note for thing, note in _NOTES.items() if thing in blocks.inline.met)
