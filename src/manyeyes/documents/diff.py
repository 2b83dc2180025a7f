"""A unified diff as material: one piece a file, in which every line knows its line in that file."""

import re
from dataclasses import dataclass, field

from manyeyes.core.patterns import lazy
from manyeyes.documents.diff_names import agree, names_in, shown, unquote, without_prefixes
from manyeyes.documents.exclude import Excluder
from manyeyes.documents.material import LeftOut, Material, Piece, Place

BINARY = "binary file"

_COLOUR = lazy(r"\x1b\[[0-9;]*[mK]")
_COLOURED_HEADER = lazy(r"(?m)^\x1b\[[0-9;]*m(?:diff |--- |@@)")
_GIT_START = ("diff --git ", "diff --cc ", "diff --combined ")
_GIT_HEADER = lazy(r"(?:old|new|new file|deleted file) mode |mode |index |(?:dis)?similarity |rename |copy ")
_COMMAND = lazy(r"diff -|Index: |={20,}$")  # what diff -r, svn and hg print above a file
_HUNK = lazy(r"(@{2,9}) -(\d{1,12})(?:,(\d{1,12}))? (?:-[\d,]+ )*\+(\d{1,12})(?:,(\d{1,12}))? \1")
_BINARY_PAIR = lazy(r"Binary files (.{1,4096}?) and (.{1,4096}) differ$")
_BINARY_DATA = lazy(r"(?:literal \d+|delta \d+|[A-Za-z][!-~]{5,65}|)$")
_ONLY_IN = lazy(r"Only in (.+?): (.+)")
_MESSAGE_START = lazy(r"(?:From|commit) [0-9a-f]{7,}\b|(?:From|Subject): |# HG changeset|[0-9a-f]{7,64} ")


@dataclass
class _Lines:
    lines: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)

    def add(self, text: str, line: int | None = None, *, removed: bool = False) -> None:
        start, last = len(self.lines), self.places[-1] if self.places else None
        if not last or (line, removed) != (last.line and last.line + start - last.start, last.removed):
            self.places.append(Place(start, line, removed=removed))
        self.lines.append(text)

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"


def read_diff(text: str, excluder: Excluder, name: str = "diff") -> Material | None:
    """None if the text is not a unified diff. What stands between the files, such as a commit message, is `name`."""
    if not re.search(r"(?m)^(?:\x1b\[[0-9;]*m)*(?:diff --|\+\+\+ )", text := text.removeprefix("\ufeff")):
        return None
    if _COLOURED_HEADER.search(text):
        text = _COLOUR.sub("", text)
    reader = _Reader(text.replace("\r\n", "\n").removesuffix("\n").split("\n"), excluder)
    reader.read()
    if not reader.is_diff():
        return None
    pieces = [Piece(path, file.text, "diff", tuple(file.places)) for path, file in reader.files.items()]
    if reader.between.text.strip():
        pieces.insert(0, Piece(name, reader.between.text, "text", tuple(reader.between.places)))
    return Material(name, tuple(pieces), tuple(dict.fromkeys(reader.left_out)), tuple(dict.fromkeys(reader.notes)))


class _Reader:
    def __init__(self, lines: list[str], excluder: Excluder) -> None:
        self._lines, self._at, self._excluder = lines, 0, excluder
        self.files: dict[str, _Lines] = {}
        self.between = _Lines()
        self.left_out: list[LeftOut] = []
        self.notes: list[str] = []

    def read(self) -> None:
        while self._at < len(self._lines):
            if header := self._header():
                self._file(header)
            elif not self._mention(line := self._take()):
                self.between.add(line, self._at)

    def is_diff(self) -> bool:
        """A document that only quotes a diff is not one."""
        prose = [line for line in self.between.lines if line.strip()]
        if not self.files and not self.left_out:
            return False
        if not prose or self.between.places[0].line != 1 or _MESSAGE_START.match(prose[0]):
            return True
        return len(prose) * 2 < len(self._lines) and not any(line.startswith(("```", "~~~")) for line in prose)

    def _peek(self, ahead: int = 0) -> str:
        """Past the end, a line that matches nothing."""
        return self._lines[self._at + ahead] if self._at + ahead < len(self._lines) else "\0"

    def _take(self) -> str:
        self._at += 1
        return self._lines[self._at - 1]

    def _names_at(self, ahead: int) -> bool:
        return self._peek(ahead).startswith("--- ") and self._peek(ahead + 1).startswith("+++ ")

    def _plain_header_at(self, ahead: int) -> bool:
        return self._names_at(ahead) and bool(_HUNK.match(self._peek(ahead + 2)))

    def _header(self) -> list[str]:
        if self._peek().startswith(_GIT_START):
            size = 1
            while _GIT_HEADER.match(self._peek(size)):
                size += 1
            lines = [self._peek(ahead) for ahead in range(size + 2)]
            size += 2 * (self._names_at(size) and agree(lines[0], lines[size:]))
            size *= size > 1  # alone, it is a sentence or a command
        else:
            size = next(ahead for ahead in range(4) if ahead == 3 or not _COMMAND.match(self._peek(ahead)))
            size = size + 2 if self._plain_header_at(size) else 0
        return [self._take() for _ in range(size)]

    def _mention(self, line: str) -> bool:
        """Takes note of a file that `diff -r` names without showing it."""
        if found := _BINARY_PAIR.match(line):
            self.left_out.append(LeftOut(shown(without_prefixes(unquote(found[1]), unquote(found[2]))[0]), BINARY))
        elif found := _ONLY_IN.match(line):
            reason = self._excluder.reason(path := shown(f"{found[1].rstrip('/')}/{found[2]}"))
            self.left_out.append(LeftOut(path, reason or "the diff lacks its content; use diff -N", unread=not reason))
        return bool(found)

    def _file(self, header: list[str]) -> None:
        names = names_in(header)
        path, reason = shown(names[0]), self._excluder.reason(*names)
        if self._peek().startswith(("Binary files ", "GIT binary patch")):
            reason = reason or BINARY
            if self._take().startswith("GIT"):
                while _BINARY_DATA.match(self._peek()):
                    self._take()
        if reason:
            self.left_out.append(LeftOut(path, reason))
        file = _Lines() if reason else self.files.setdefault(path, _Lines())
        for line in header:
            file.add(line)
        while hunk := _HUNK.match(self._peek()):
            if not self._hunk(hunk, file) and not reason:
                self.notes.append(f"A hunk of {path} is not as long as its header says: the diff was cut or edited.")

    def _hunk(self, header: re.Match[str], file: _Lines) -> bool:
        """Whether its length was as announced. A merge's diff has one column of signs for each parent."""
        columns, old, new = len(header[1]) - 1, int(header[2]), int(header[4])
        old_end, new_end = old + int(header[3] or 1), new + int(header[5] or 1)
        file.add(self._take())
        while self._in_hunk(columns, due=old < old_end or new < new_end):
            signs = (line := self._take())[:columns]
            if signs.startswith("\\"):
                file.add(line)
            elif "-" in signs:
                file.add(line, old or None, removed=True)
                old += signs[0] == "-"
            else:
                file.add(line, new or None)
                old, new = old + (not signs.startswith("+")), new + 1
        return (old, new) == (old_end, new_end)

    def _in_hunk(self, columns: int, *, due: bool) -> bool:
        line = self._peek()
        if line.startswith("\\"):
            return True
        if line[:columns].strip(" +-"):
            return False
        # An editor may strip a blank line's sign, and a hand-made hunk may run past its count.
        return due or (line not in ("", "--", "-- ", "---") and not self._plain_header_at(0))
