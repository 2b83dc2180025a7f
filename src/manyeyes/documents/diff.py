"""A unified diff as material: one piece a file, in which every line knows its line in that file."""

import re

from manyeyes.core.patterns import lazy
from manyeyes.documents.diff_names import belongs_to, names_in, shown, unquote, without_prefixes
from manyeyes.documents.exclude import Excluder
from manyeyes.documents.material import LeftOut, Material, Piece, Place

BINARY = "binary file"

_COLOUR = lazy(r"\x1b\[[0-9;]*[mK]")
_COLOURED_HEADER = lazy(r"(?m)^\x1b\[[0-9;]*m(?:diff |--- |@@)")
_SIGN_OF_A_DIFF = lazy(r"(?m)^(?:\x1b\[[0-9;]*m)*(?:diff --|\+\+\+ )")
_MESSAGE_START = lazy(r"(?:From|commit) [0-9a-f]{7,}\b|(?:From|Subject): |# HG changeset|[0-9a-f]{7,64} ")
_CODE_FENCES = ("```", "~~~")

_GIT_HEADER_STARTS = ("diff --git ", "diff --cc ", "diff --combined ")
_GIT_HEADER_LINE = lazy(r"(?:old|new|new file|deleted file) mode |mode |index |(?:dis)?similarity |rename |copy ")
_PREAMBLE_LINE = lazy(r"diff -|Index: |={20,}$")  # what diff -r, svn and hg print above a file
_MOST_PREAMBLE_LINES = 3

_HUNK_HEADER = lazy(
    r"(?P<at_signs>@{2,9}) "
    r"-(?P<old_start>\d{1,12})(?:,(?P<old_count>\d{1,12}))? "
    r"(?:-[\d,]+ )*"  # the other parents of a merge
    r"\+(?P<new_start>\d{1,12})(?:,(?P<new_count>\d{1,12}))? "
    r"(?P=at_signs)"
)
_LINES_AFTER_A_DIFF = ("", "--", "-- ", "---")  # a gap, a mail's signature or a rule

_BINARY_PAIR = lazy(r"Binary files (?P<old>.{1,4096}?) and (?P<new>.{1,4096}) differ$")
_BINARY_PATCH_LINE = lazy(r"(?:literal \d+|delta \d+|[A-Za-z][!-~]{5,65}|)$")
_ONLY_IN = lazy(r"Only in (?P<folder>.+?): (?P<name>.+)")
_PAST_THE_END = "\0"  # a line that matches nothing


def read_diff(text: str, excluder: Excluder, name: str = "diff") -> Material | None:
    """None if the text is not a unified diff. What stands between the files, such as a commit message, is `name`."""
    text = text.removeprefix("\ufeff")
    if not _SIGN_OF_A_DIFF.search(text):
        return None
    if _COLOURED_HEADER.search(text):
        text = _COLOUR.sub("", text)
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")

    parser = _DiffParser(lines, excluder)
    parser.parse()
    if not parser.is_diff():
        return None

    pieces = []
    if parser.prose.text.strip():
        pieces.append(Piece(name, parser.prose.text, "text", tuple(parser.prose.places)))
    for path, file in parser.files.items():
        pieces.append(Piece(path, file.text, "diff", tuple(file.places)))
    left_out = tuple(dict.fromkeys(parser.left_out))
    notes = tuple(dict.fromkeys(parser.notes))
    return Material(name, tuple(pieces), left_out, notes)


class _PlacedLines:
    """The lines of one piece. A new place starts wherever their numbers in the user's file jump."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.places: list[Place] = []

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def add(self, text: str, number: int | None = None, *, removed: bool = False) -> None:
        if not self._continues_place(number, removed):
            self.places.append(Place(len(self.lines), number, removed=removed))
        self.lines.append(text)

    def _continues_place(self, number: int | None, removed: bool) -> bool:
        if not self.places:
            return False
        place = self.places[-1]
        if place.removed != removed:
            return False
        if place.line is None:
            return number is None
        return number == place.line + len(self.lines) - place.start


class _DiffParser:
    def __init__(self, lines: list[str], excluder: Excluder) -> None:
        self._lines = lines
        self._position = 0
        self._excluder = excluder
        self.files: dict[str, _PlacedLines] = {}
        self.prose = _PlacedLines()  # whatever belongs to no file
        self.left_out: list[LeftOut] = []
        self.notes: list[str] = []

    def parse(self) -> None:
        while self._position < len(self._lines):
            header = self._take_file_header()
            if header:
                self._read_file(header)
                continue
            line = self._take()
            unshown = self._unshown_file(line)
            if unshown:
                self.left_out.append(unshown)
            else:
                self.prose.add(line, self._position)

    def is_diff(self) -> bool:
        """A document that only quotes a diff is not one."""
        if not self.files and not self.left_out:
            return False
        prose = [line for line in self.prose.lines if line.strip()]
        if not prose:
            return True
        opens_with_prose = self.prose.places[0].line == 1
        if not opens_with_prose or _MESSAGE_START.match(prose[0]):
            return True
        if any(line.startswith(_CODE_FENCES) for line in prose):
            return False
        return len(prose) < len(self._lines) / 2

    def _peek(self, ahead: int = 0) -> str:
        index = self._position + ahead
        if index >= len(self._lines):
            return _PAST_THE_END
        return self._lines[index]

    def _take(self) -> str:
        line = self._lines[self._position]
        self._position += 1
        return line

    def _take_file_header(self) -> list[str]:
        """The lines above a file's hunks, or none if no file starts here."""
        is_git = self._peek().startswith(_GIT_HEADER_STARTS)
        length = self._git_header_length() if is_git else self._plain_header_length()
        return [self._take() for _ in range(length)]

    def _git_header_length(self) -> int:
        length = 1
        while _GIT_HEADER_LINE.match(self._peek(length)):
            length += 1
        if self._has_name_lines(length):
            name_lines = [self._peek(length), self._peek(length + 1)]
            if belongs_to(name_lines, git_line=self._peek()):
                length += len(name_lines)
        if length == 1:  # alone, the first line is a sentence or a command
            return 0
        return length

    def _plain_header_length(self) -> int:
        preamble = 0
        while preamble < _MOST_PREAMBLE_LINES and _PREAMBLE_LINE.match(self._peek(preamble)):
            preamble += 1
        if not self._has_plain_header(preamble):
            return 0
        return preamble + 2

    def _has_name_lines(self, ahead: int) -> bool:
        return self._peek(ahead).startswith("--- ") and self._peek(ahead + 1).startswith("+++ ")

    def _has_plain_header(self, ahead: int) -> bool:
        return self._has_name_lines(ahead) and bool(_HUNK_HEADER.match(self._peek(ahead + 2)))

    def _unshown_file(self, line: str) -> LeftOut | None:
        """The file, if this is a line in which `diff -r` names one without showing it."""
        binary = _BINARY_PAIR.match(line)
        if binary:
            new_name, _ = without_prefixes(unquote(binary["old"]), unquote(binary["new"]))
            return LeftOut(shown(new_name), BINARY)

        only_in = _ONLY_IN.match(line)
        if not only_in:
            return None
        folder = only_in["folder"].rstrip("/")
        path = shown(f"{folder}/{only_in['name']}")
        reason = self._excluder.reason(path)
        if reason:
            return LeftOut(path, reason)
        return LeftOut(path, "the diff lacks its content; use diff -N", unread=True)

    def _read_file(self, header: list[str]) -> None:
        names = names_in(header)
        path = shown(names[0])
        reason = self._excluder.reason(*names)
        is_binary = self._skip_binary_content()
        if is_binary and not reason:
            reason = BINARY

        if reason:
            self.left_out.append(LeftOut(path, reason))
            file = _PlacedLines()  # its hunks must still be read past
        else:
            file = self.files.setdefault(path, _PlacedLines())
        for line in header:
            file.add(line)
        while hunk_header := _HUNK_HEADER.match(self._peek()):
            is_whole = self._read_hunk(hunk_header, file)
            if not is_whole and not reason:
                self.notes.append(f"A hunk of {path} is not as long as its header says: the diff was cut or edited.")

    def _skip_binary_content(self) -> bool:
        """Whether there was any."""
        if self._peek().startswith("Binary files "):
            self._take()
            return True
        if not self._peek().startswith("GIT binary patch"):
            return False
        self._take()
        while _BINARY_PATCH_LINE.match(self._peek()):
            self._take()
        return True

    def _read_hunk(self, header: re.Match[str], file: _PlacedLines) -> bool:
        """Whether its length was as announced. A merge's diff has one column of signs for each parent."""
        columns = len(header["at_signs"]) - 1
        old_line = int(header["old_start"])
        new_line = int(header["new_start"])
        old_end = old_line + int(header["old_count"] or 1)
        new_end = new_line + int(header["new_count"] or 1)

        file.add(self._take())
        while self._hunk_goes_on(columns, lines_are_due=old_line < old_end or new_line < new_end):
            line = self._take()
            signs = line[:columns]
            if signs.startswith("\\"):  # "\ No newline at end of file"
                file.add(line)
            elif "-" in signs:
                file.add(line, old_line or None, removed=True)
                if signs.startswith("-"):
                    old_line += 1
            else:
                file.add(line, new_line or None)
                new_line += 1
                if not signs.startswith("+"):
                    old_line += 1
        return old_line == old_end and new_line == new_end

    def _hunk_goes_on(self, columns: int, *, lines_are_due: bool) -> bool:
        line = self._peek()
        if line.startswith("\\"):
            return True
        if line[:columns].strip(" +-"):
            return False
        if lines_are_due:  # even an empty line counts, since an editor may have stripped its sign
            return True
        # A hand-made hunk may run past its count.
        return line not in _LINES_AFTER_A_DIFF and not self._has_plain_header(0)
