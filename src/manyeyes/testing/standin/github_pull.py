"""A pull request on the stand-in GitHub."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from difflib import unified_diff
from functools import cached_property
from typing import TypeAlias

from manyeyes.core.lookup import Json
from manyeyes.documents.diff import read_diff
from manyeyes.documents.diff_names import file_header
from manyeyes.documents.exclude import Excluder

Content: TypeAlias = str | bytes | None  # bytes are binary, and None is no file
Sides: TypeAlias = tuple[Content, Content]

_FACTS = {"added": ["new file mode 100644"], "removed": ["deleted file mode 100644"]}


@dataclass
class StandInPull:
    repo: str
    number: int
    files: Mapping[str, Sides]
    head: str
    title: str = "A change"
    merged_at: datetime | None = None
    updated_at: datetime | None = None  # by default, when it was merged
    closed: bool = False  # without being merged
    renamed: Mapping[str, str] = field(default_factory=dict)  # each new name with the old one
    patchless: Sequence[str] = ()  # too large for the list of files to show
    reviews: list[Json] = field(default_factory=list)
    comments: list[Json] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"https://github.com/{self.repo}/pull/{self.number}"

    def row(self) -> Json:
        updated = _stamp(self.updated_at or self.merged_at or datetime(2020, 1, 1, tzinfo=UTC))
        state = "closed" if self.closed or self.merged_at else "open"
        times = {"updated_at": updated, "merged_at": _stamp(self.merged_at) if self.merged_at else None}
        names = {"number": self.number, "title": self.title, "html_url": self.url, "state": state}
        return {**names, **times, "head": {"sha": self.head}, "base": {"repo": {"full_name": self.repo}}}

    @cached_property
    def listed(self) -> list[Json]:
        rows = []
        for name in self.files:
            patch = "" if name in self.patchless else self._patch(name)
            added, removed = patch.count("\n+"), patch.count("\n-")
            row: Json = {"filename": name, "status": self._status(name), "changes": added + removed}
            row |= {"additions": added, "deletions": removed} | ({"patch": patch[:-1]} if patch else {})
            rows.append(row | ({"previous_filename": self.renamed[name]} if name in self.renamed else {}))
        return rows

    @cached_property
    def diff(self) -> str:
        return "".join(map(self._section, self.files))

    def shows(self, name: str, line: object, side: str) -> bool:
        """Whether a comment can stand on this line: on the left only a removed one, on the right any other."""
        found = read_diff(self._section(name), Excluder()) if name in self.files and line else None
        pieces = found.pieces if found else ()
        places = (piece.place_at(index) for piece in pieces for index in range(piece.text.count("\n")))
        return any((place.line, place.removed) == (line, side == "LEFT") for place in places)

    def _status(self, name: str) -> str:
        old, new = self.files[name]
        return (
            "added" if old is None else "removed" if new is None else "renamed" if name in self.renamed else "modified"
        )

    def _patch(self, name: str) -> str:
        old, new = self.files[name]
        if isinstance(old, bytes) or isinstance(new, bytes):
            return ""
        lines = list(unified_diff((old or "").splitlines(), (new or "").splitlines(), lineterm=""))
        return "".join(f"{line}\n" for line in lines[2:])

    def _section(self, name: str) -> str:
        old, patch = self.renamed.get(name, name), self._patch(name)
        facts = _FACTS.get(self._status(name), ["index 1111111..2222222 100644"])
        binary = any(isinstance(content, bytes) for content in self.files[name])
        body = f"Binary files a/{old} and b/{name} differ\n" if binary else patch
        return file_header(old, name, facts, hunks=bool(patch)) + body


def _stamp(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
