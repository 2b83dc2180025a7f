"""The hidden marks by which a pull request's reviews remember what they said."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from manyeyes.core.patterns import lazy
from manyeyes.core.result import (
    Result,
)
from manyeyes.report.plain import digest
from manyeyes.report.wording import gaps

_MARKER = lazy(r"<!-- manyeyes ([\w:. ]+) -->\s*\Z")  # only at the end, where no model's text stands


class Mark(NamedTuple):
    kind: str  # round, standing or finding
    key: str
    words: frozenset[str] = frozenset()  # digests of the title's words

    def likeness(self, other: "Mark") -> float:
        if (self.kind, self.key) != (other.kind, other.key):
            return 0
        return len(self.words & other.words) / len(self.words | other.words) if self.words else 1


def round_mark(result: Result) -> Mark:
    ids = [finding.id for finding in result.findings]
    return Mark("round", digest(re.split(r"[/\\]", result.folder or "")[-1], msgspec.to_builtins(result.reviews), ids))


def standing_mark(result: Result) -> Mark:
    """What is worth another review even with no further finding."""
    return Mark("standing", digest(result.verdict, list(gaps(result)), [each.text for each in result.prose]))


def finding_mark(path: str, anchor: str, title: str) -> Mark:
    words = re.findall(r"\w{4,}|\d+", title.casefold())[:20] or [title]
    return Mark("finding", digest(path, anchor, length=10), frozenset(digest(word[:6], length=4) for word in words))


def marker(marks: Iterable[Mark]) -> str:
    return f"<!-- manyeyes {' '.join(f'{kind}:{key}:' + '.'.join(sorted(words)) for kind, key, words in marks)} -->"


def marks_in(text: str) -> list[Mark]:
    rows = re.findall(r"(\w+):(\w+):([\w.]*)", found[1]) if (found := _MARKER.search(text)) else []
    return [Mark(kind, key, frozenset(filter(None, words.split(".")))) for kind, key, words in rows]


def repeated(marks: list[Mark], posted: Iterable[Mark]) -> set[int]:
    """Which were posted: the same line's text and mostly the same title. One posted finding covers one of these."""
    pairs = [
        (likeness, index, other)
        for other, old in enumerate(posted)
        for index, mark in enumerate(marks)
        if (likeness := mark.likeness(old)) > 0.5
    ]
    taken: dict[int, int] = {}
    for _, index, other in sorted(pairs, key=lambda pair: -pair[0]):
        if index not in taken and other not in taken.values():
            taken[index] = other
    return set(taken)
