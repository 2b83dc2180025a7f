"""What a reviewer says about a finding's place. It is a hint, never a fact."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from manyeyes.core.patterns import lazy

LONGEST = 400
_LINE = lazy(r"(?::|\blines? ?|\bL|#L)~?(\d{1,9})(?!\.?\d)(?: ?[-–] ?L?(\d{1,9}))?|^(\d{1,9})$", re.IGNORECASE)
_FILE = lazy(r"[\w./@+-]*\w\.[A-Za-z]\w{0,9}\b(?!\()")
_TOKEN = lazy(r"[^\s:,;()\[\]#*\"']+")
_LABEL = lazy(r"(?:\b(page|p\.|clause|section|article|paragraph|cell|footnote)|§) ?(\d+(?:\.\d+)*)", re.I)
_PLAIN = frozenset(
    (
        "line",
        "lines",
        "function",
        "def",
        "method",
        "class",
        "section",
        "clause",
        "the",
        "near",
        "file",
        "around",
        "page",
    )
)
_KINDS = {"p.": "page", "": "clause", "section": "clause", "article": "clause"}


class PlaceHint(NamedTuple):
    path: str = ""
    lines: tuple[int, int] | None = None
    labels: tuple[str, ...] = ()


def read_where(where: str) -> PlaceHint:
    where = where[:LONGEST].replace("\\", "/")
    path, line = _FILE.search(where), _LINE.search(where)
    first = int(line[1] or line[3]) if line else 0
    lines = (first, max(first, int(line[2] or 0))) if line else None
    return PlaceHint(path[0] if path else "", lines, labels_in(where))


def labels_in(text: str) -> tuple[str, ...]:
    """Such as "page 3" and "clause 4.2", however they are spelt."""
    return tuple(f"{_KINDS.get(kind.lower(), kind.lower())} {number}" for kind, number in _LABEL.findall(text))


def other_words(where: str, path: str | None) -> list[str]:
    """What may name a function or a heading, longest first."""
    words = re.findall(r"[^\W\d]\w{2,}|\d+(?:\.\d+)+", _without_file(where[:LONGEST], path))
    return sorted((word for word in words if word.lower() not in _PLAIN), key=len, reverse=True)


def _without_file(where: str, path: str | None) -> str:
    """Only the first dotted name is a file; a later one is such as `Cart.total`."""
    if path and (name := path.rpartition("/")[2]) in where:
        return re.sub(rf"[\w./\\@+-]*{re.escape(name)}", " ", where.replace(path, name), count=1)
    return _FILE.sub(" ", where, count=1)


class PathIndex:
    """Finds the files that a Where names, in full or by their last parts."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._whole: dict[str, list[int]] = defaultdict(list)
        self._endings: dict[str, list[int]] = defaultdict(list)
        for index, path in enumerate(paths):
            endings = _endings(path)
            self._whole[endings[0]].append(index)
            for ending in endings:
                self._endings[ending].append(index)

    def named(self, where: str) -> list[int]:
        where = where[:LONGEST]
        for name in (*re.split(r"[:,(]", where), *_TOKEN.findall(where)):
            for ending in _endings(name.strip().rstrip(".")):
                if found := self._whole.get(ending) or self._endings.get(ending):
                    return found
        return []


def _endings(path: str) -> list[str]:
    parts = path.replace("\\", "/").casefold().removeprefix("./").split("/")
    return ["/".join(parts[at:]) for at in range(len(parts))]
