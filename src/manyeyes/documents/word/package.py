"""The zip of XML parts that a Word file is."""

import io
import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from manyeyes.documents.limits import MB, MOST_UNPACKED, UnusableError

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"


class Relation(NamedTuple):
    kind: str
    target: str


def value(element: Element | None, *path: str) -> str | None:
    """The w:val of a descendant: "" where it has none, None where there is no such descendant."""
    for name in path:
        element = None if element is None else element.find(W + name)
    return None if element is None else element.get(W + "val", "")


def is_on(element: Element | None, *path: str) -> bool:
    return value(element, *path) not in (None, "0", "false", "off")


def local(element: Element) -> str:
    return element.tag.rpartition("}")[2]


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}
        if sum(entry.file_size for entry in self._zip.infolist()) > MOST_UNPACKED:
            reason = f"it unpacks to over the limit of {MOST_UNPACKED // MB} MB"
            raise UnusableError(reason, "Split the document, or export it as PDF.")
        self._parts: dict[str, Element] = {}
        self.main = next(iter(self._targets("", "officeDocument")), "word/document.xml")

    def is_word(self) -> bool:
        return self.main.lower() in self._entries and self.part(self.main).tag == W + "document"

    def part(self, name: str) -> Element:
        if name not in self._parts:
            entry = self._entries[name.lower()]
            with self._zip.open(entry) as file:
                data = file.read(entry.file_size)  # never more than it declared
            if b"<!DOCTYPE" in data:
                raise ValueError("Word writes no DTD, and its entities can expand without bound")
            self._parts[name] = fromstring(data.replace(_STRICT, W[1:-1].encode()))
        return self._parts[name]

    def related(self, kind: str) -> list[str]:
        """The main part's parts of one kind, such as "footnotes"."""
        return self._targets(self.main, kind)

    def first(self, kind: str) -> Element:
        return next(map(self.part, self.related(kind)), Element(kind))

    def relations(self, name: str) -> dict[str, Relation]:
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", file + ".rels")
        found = {}
        for link in self.part(listing) if listing.lower() in self._entries else ():
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
            found[link.get("Id", "")] = Relation(link.get("Type", "").rpartition("/")[2], target)
        return found

    def _targets(self, name: str, kind: str) -> list[str]:
        return list(dict.fromkeys(link.target for link in self.relations(name).values() if link.kind == kind))
