"""The files of a folder, in order."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from manyeyes.core.patterns import lazy
from manyeyes.core.wording import printable
from manyeyes.documents.exclude import Excluder
from manyeyes.documents.ignore import Rules, is_ignored, rules_above, rules_in
from manyeyes.documents.material import LeftOut

_ROUND = lazy(r"\d{8}T\d{6}Z-[0-9a-f]{4}")
_BESIDE_ROUNDS = {".gitignore", "run.log", "diagnostics.json", "report.md"}


class Found(NamedTuple):
    name: str
    path: Path


def shown(path: str) -> str:
    """A path as one printable line, the same in every locale."""
    name = os.fsencode(Path(path).as_posix()).decode(errors="backslashreplace")
    return printable(name).replace("\n", "\\n")


class Walk:
    def __init__(self, folder: str, excluder: Excluder, *, lock_files: bool) -> None:
        self.ignored = 0
        self._folder = folder
        self._root = Path(folder).resolve()
        self._excluder = excluder
        self._why_not = excluder.by_flag if lock_files else excluder.reason

    def __iter__(self) -> Iterator[Found | LeftOut]:
        pending = [self._entries(self._root, "", rules_above(self._root))]  # no recursion, so any depth will do
        while pending:
            step = next(pending[-1], None)
            if step is None:
                pending.pop()
            elif isinstance(step, Found | LeftOut):
                yield step
            else:
                pending.append(step)

    def _entries(self, folder: Path, inside: str, rules: Rules) -> "Steps":
        try:
            with os.scandir(folder) as scan:
                entries = _without_our_own(sorted(scan, key=lambda entry: entry.name))
        except OSError as error:
            yield LeftOut(self._name(inside) + "/", error.strerror or "unreadable", unread=True)
            return
        rules += rules_in(folder)
        for entry in entries:
            path, relative = folder / entry.name, inside + entry.name
            is_folder = entry.is_dir(follow_symlinks=False)
            name = self._name(relative)
            if is_ignored(rules, path.as_posix(), is_folder=is_folder):
                self.ignored += 1
            elif is_folder and (reason := self._excluder.by_flag(name + "/", relative + "/")):
                yield LeftOut(name + "/", reason)
            elif not is_folder and (reason := self._why_not(name, relative)):
                yield LeftOut(name, reason)
            elif entry.is_symlink() or (is_folder and path.resolve() != path):  # the latter is a junction of Windows
                within = Path(os.path.realpath(path)).is_relative_to(self._root)
                yield LeftOut(name, "a link within the folder" if within else "a link out of the folder")
            elif is_folder:
                yield self._entries(path, relative + "/", rules)
            elif entry.is_file():
                yield Found(name, path)
            else:
                yield LeftOut(name, "a pipe, socket or device")

    def _name(self, relative: str) -> str:
        return shown(str(PurePosixPath(self._folder, relative)))


Steps = Iterator["Found | LeftOut | Steps"]


def _without_our_own(entries: list[os.DirEntry[str]]) -> list[os.DirEntry[str]]:
    rounds = {entry.name for entry in entries if _ROUND.fullmatch(entry.name) and entry.is_dir()}
    passed_over = {".git", *rounds, *(_BESIDE_ROUNDS if rounds else ())}
    return [entry for entry in entries if entry.name not in passed_over]
