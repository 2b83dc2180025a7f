"""Material from files, folders and standard input."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from manyeyes.core.problems import StopError, bad_input
from manyeyes.core.wording import count, some_of
from manyeyes.documents.diff import read_diff
from manyeyes.documents.exclude import Excluder
from manyeyes.documents.folders import Found, Walk, shown
from manyeyes.documents.formats import HEAD_BYTES, check_head, read_content
from manyeyes.documents.limits import MOST_INPUT, TooLargeError, UnusableError
from manyeyes.documents.material import LeftOut, Material, Piece
from manyeyes.documents.text import decode_as_saved

_CHECK_PATH = "Check the path and its permissions."


def read_paths(paths: Sequence[str], exclude: Sequence[str] = (), *, scanning: bool = False) -> Material:
    """With `scanning`, lock files are read, diffs stay text, and neither an unusable file nor emptiness stops it."""
    reader = _Reader(Excluder(exclude), scanning=scanning)
    for path in dict.fromkeys(paths):
        reader.add(path)
    name = some_of(["stdin" if path == "-" else shown(path) for path in dict.fromkeys(paths)])
    if reader.ignored:
        reader.notes.append(f"git's ignore rules left out {count(reader.ignored, 'path')}")
    material = Material(name, tuple(reader.pieces), tuple(dict.fromkeys(reader.left_out)), _folded(reader.notes))
    if not scanning and not any(piece.text.strip() for piece in material.pieces):
        raise _nothing_to_review(material, reader.ignored)
    return material


def read_bytes(path: str, data: bytes) -> Material:
    """One file's content. What cannot be used is listed as left out."""
    try:
        if len(data) > MOST_INPUT:
            check_head(path, data[:HEAD_BYTES])
            raise TooLargeError
        return read_content(path, data)
    except UnusableError as error:
        return Material(path, left_out=(LeftOut(path, error.reason, error.unread),))


class _Reader:
    def __init__(self, excluder: Excluder, *, scanning: bool) -> None:
        self.pieces: list[Piece] = []
        self.left_out: list[LeftOut] = []
        self.notes: list[str] = []
        self.ignored = 0
        self._excluder = excluder
        self._scanning = scanning
        self._seen: set[str] = set()
        self._room = MOST_INPUT

    def add(self, path: str) -> None:
        name = shown(path)
        if path == "-":
            self._add_file("stdin", None, named=True)
        elif not path or not os.path.lexists(path):
            raise bad_input(f"cannot read {name if path else repr(path)}: No such file or directory", _CHECK_PATH)
        elif os.path.isdir(path):  # noqa: PTH112 (Path's raises on a denied path)
            self._add_folder(Walk(path, self._excluder, lock_files=self._scanning))
        elif reason := self._excluder.by_flag(name):
            self.left_out.append(LeftOut(name, reason))
        else:
            self._add_file(name, Path(os.path.realpath(path) if os.path.isfile(path) else path), named=True)  # noqa: PTH113

    def _add_folder(self, walk: Walk) -> None:
        for entry in walk:
            if isinstance(entry, Found):
                self._add_file(entry.name, entry.path, named=False)
            else:
                self.left_out.append(entry)
        self.ignored += walk.ignored

    def _add_file(self, name: str, path: Path | None, *, named: bool) -> None:
        if str(path) in self._seen:
            return
        self._seen.add(str(path))
        try:
            data = self._load(name, path)
            material = read_content(name, data, scanning=self._scanning)
        except UnusableError as error:
            if not self._scanning and (named or isinstance(error, TooLargeError)):
                raise bad_input(f"cannot read {name}: {error.reason}", error.fix) from None
            self.left_out.append(LeftOut(name, error.reason, error.unread))
            return
        may_be_diff = path is None or name.lower().endswith((".diff", ".patch")) or name.startswith("/dev/")
        may_be_diff &= named and not self._scanning and material.pieces[0].kind == "text"
        if may_be_diff and (diff := read_diff(_diff_text(data), self._excluder)):
            self.notes += material.notes
            material = diff
        self.pieces += material.pieces
        self.left_out += material.left_out
        self.notes += material.notes

    def _load(self, name: str, path: Path | None) -> bytes:
        try:
            if path is None:
                return self._take(name, sys.stdin.buffer) if sys.stdin else b""
            with path.open("rb") as file:
                return self._take(name, file)
        except OSError as error:
            raise UnusableError(error.strerror or "unreadable", _CHECK_PATH) from None

    def _take(self, name: str, file: BinaryIO) -> bytes:
        data = file.read(HEAD_BYTES)
        if len(data) == HEAD_BYTES:
            check_head(name, data)
            data += file.read(max(0, self._room + 1 - HEAD_BYTES))
        if len(data) > self._room:
            raise TooLargeError
        if not self._scanning:  # a scan sends nothing, so its limit is on each file
            self._room -= len(data)
        return data


def _folded(notes: list[str]) -> tuple[str, ...]:
    """The same thing said of many files is one note."""
    paths: dict[str, list[str]] = {}
    for note in notes:
        path, _, said = note.rpartition(": ")
        paths.setdefault(said, []).extend(filter(None, [path]))
    return tuple(f"{some_of(names)}: {said}" if names else said for said, names in paths.items())


def _diff_text(data: bytes) -> str:
    """A hunk counts its lines by LF alone, so a CR inside a line must not start another."""
    return decode_as_saved(data).text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", " ")


def _nothing_to_review(material: Material, ignored: int) -> StopError:
    reasons = Counter(entry.reason for entry in material.left_out)
    if ignored:
        reasons["ignored by git"] = ignored
    if not reasons:
        return bad_input(f"there is nothing to review: {material.name} is empty", "Give a file with text in it.")
    why = some_of([f"{reason} ({number:,})" for reason, number in reasons.most_common()])
    fix = "Name a file itself to review it though it is ignored or a lock file, or loosen --exclude."
    return bad_input(f"there is nothing to review in {material.name}; left out: {why}", fix)
