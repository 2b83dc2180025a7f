"""A Word file being given comments. lxml keeps the namespace prefixes that Word depends on; ElementTree does not."""

import io
import posixpath
import re
import zipfile
from datetime import UTC, datetime
from itertools import count

from lxml import etree

from manyeyes.core.wording import printable
from manyeyes.documents.word import Package, body_paragraphs

Element = etree._Element

AUTHOR = "manyeyes"
_TYPES = "[Content_Types].xml"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_COMMENTS_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.comments+xml"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/comments"
_STRICT_RELATION = "http://purl.oclc.org/ooxml/officeDocument/relationships/comments"
SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class WordCopy:
    def __init__(self, data: bytes) -> None:
        self._package, self._zip = Package(data), zipfile.ZipFile(io.BytesIO(data))
        self._names = {_key(name): name for name in self._zip.namelist()}
        self._edited: dict[str, Element] = {}
        self._document = self._edit(self._package.main, "")
        self._space = etree.QName(self._document).namespace or ""
        self._w = f"{{{self._space}}}"
        self.body = next(self._document.iter(self._w + "body"), self._document)
        name = next(iter(self._package.related("comments")), None) or self._declare_comments()
        self._comments = self._edit(name, f'<w:comments xmlns:w="{self._space}"/>')
        taken = (each.get(self._w + "id", "") for each in self._comments)
        self._ids = count(max((int(key) for key in taken if key.isdecimal()), default=-1) + 1)

    def paragraphs(self) -> list[Element]:
        """The paragraph of each line of the body, as the reader counts lines."""
        read = self._package.part(self._package.main)
        twins = dict(zip(read.iter(), self._document.iter("*"), strict=True))
        return [twins[paragraph] for paragraph, _ in body_paragraphs(self._package)]

    def add_comment(self, paragraphs: list[str]) -> str:
        """Its id. The first paragraph is bold."""
        w, key = self._w, str(next(self._ids))
        facts = {"id": key, "author": AUTHOR, "initials": "AI", "date": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        comment = etree.SubElement(self._comments, w + "comment", {w + name: fact for name, fact in facts.items()})
        text = re.sub("[\ufffe\uffff]", "\ufffd", printable("\n".join(paragraphs)))  # XML cannot hold these
        for number, line in enumerate(filter(str.strip, text.split("\n"))):
            paragraph = etree.SubElement(comment, w + "p")
            if number == 0:
                etree.SubElement(etree.SubElement(paragraph, w + "r"), w + "annotationRef")
            run = etree.SubElement(paragraph, w + "r")
            if number == 0:
                etree.SubElement(etree.SubElement(run, w + "rPr"), w + "b")
            etree.SubElement(run, w + "t", {SPACE: "preserve"}).text = line
        return key

    def saved(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for key, name in self._names.items():
                if key in self._edited:
                    tree = self._edited[key].getroottree()
                    archive.writestr(name, etree.tostring(tree, encoding="UTF-8", standalone=True))
                else:
                    archive.writestr(name, self._zip.read(name))
        return packed.getvalue()

    def _edit(self, name: str, blank: str) -> Element:
        data = self._zip.read(self._names[_key(name)]) if _key(name) in self._names else blank.encode()
        self._names.setdefault(_key(name), name)
        self._edited[_key(name)] = etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))
        return self._edited[_key(name)]

    def _declare_comments(self) -> str:
        folder, file = posixpath.split(self._package.main)
        name = posixpath.join(folder, "comments.xml")
        blank = f'<Relationships xmlns="{_PACKAGE}/relationships"/>'
        relations = self._edit(posixpath.join(folder, "_rels", f"{file}.rels"), blank)
        taken = {each.get("Id") for each in relations}
        key = next(key for number in count(1) if (key := f"rId{number}") not in taken)
        kind = _STRICT_RELATION if "purl.oclc.org" in self._space else _RELATION
        _append(relations, "Relationship", Id=key, Type=kind, Target="comments.xml")
        types = self._edit(_TYPES, f'<Types xmlns="{_PACKAGE}/content-types"/>')
        if not any(each.get("PartName", "").lower() == f"/{name.lower()}" for each in types):
            _append(types, "Override", PartName=f"/{name}", ContentType=_COMMENTS_TYPE)
        return name


def _key(name: str) -> str:
    return name.replace("\\", "/").lower()


def _append(parent: Element, name: str, **attributes: str) -> None:
    etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name).text, attributes)
