"""The zip of XML parts that a Word file is."""

import io
import posixpath
import zipfile
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from manyeyes.documents.limits import MB, MOST_UNPACKED, UnusableError

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_USUAL_NAMESPACE = W.strip("{}").encode()


class Relationship(NamedTuple):
    kind: str  # such as "footnotes" or "hyperlink"
    target: str  # the name of a part, or an address outside the file


def value(element: Element | None, *path: str) -> str | None:
    """The w:val of a descendant: "" where it has none, None where there is no such descendant."""
    for name in path:
        if element is None:
            return None
        element = element.find(W + name)
    if element is None:
        return None
    return element.get(W + "val", "")


def is_on(element: Element | None, *path: str) -> bool:
    return value(element, *path) not in (None, "0", "false", "off")


def local_name(element: Element) -> str:
    """Its tag without the namespace."""
    return element.tag.rpartition("}")[2]


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._entries: dict[str, zipfile.ZipInfo] = {}
        unpacked_size = 0
        for entry in self._zip.infolist():
            name = entry.filename.replace("\\", "/").lower()
            self._entries[name] = entry
            unpacked_size += entry.file_size
        if unpacked_size > MOST_UNPACKED:
            reason = f"it unpacks to over the limit of {MOST_UNPACKED // MB} MB"
            raise UnusableError(reason, "Split the document, or export it as PDF.")

        self._parts: dict[str, Element] = {}
        main_parts = self._targets("", "officeDocument")
        self.main = main_parts[0] if main_parts else "word/document.xml"

    def is_word(self) -> bool:
        return self._has_part(self.main) and self.part(self.main).tag == W + "document"

    def part(self, name: str) -> Element:
        if name not in self._parts:
            self._parts[name] = self._parse(name)
        return self._parts[name]

    def related(self, kind: str) -> list[str]:
        """The main part's parts of one kind, such as "footnotes"."""
        return self._targets(self.main, kind)

    def first(self, kind: str) -> Element:
        """The first related part of a kind, or an empty element if there is none."""
        names = self.related(kind)
        if not names:
            return Element(kind)
        return self.part(names[0])

    def relationships(self, name: str) -> dict[str, Relationship]:
        """What a part refers to, by the ids that it uses."""
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", file + ".rels")
        if not self._has_part(listing):
            return {}
        relationships = {}
        for link in self.part(listing):
            _, _, kind = link.get("Type", "").rpartition("/")
            target = link.get("Target", "")
            if link.get("TargetMode") != "External":
                target = posixpath.join(folder, unquote(target))
                target = posixpath.normpath(target).lstrip("/")
            relationships[link.get("Id", "")] = Relationship(kind, target)
        return relationships

    def _has_part(self, name: str) -> bool:
        return name.lower() in self._entries

    def _parse(self, name: str) -> Element:
        entry = self._entries[name.lower()]
        with self._zip.open(entry) as file:
            data = file.read(entry.file_size)  # never more than it declared
        if b"<!DOCTYPE" in data:
            raise ValueError("Word writes no DTD, and its entities can expand without bound")
        return fromstring(data.replace(_STRICT_NAMESPACE, _USUAL_NAMESPACE))

    def _targets(self, name: str, kind: str) -> list[str]:
        links = self.relationships(name).values()
        targets = [link.target for link in links if link.kind == kind]
        return list(dict.fromkeys(targets))
