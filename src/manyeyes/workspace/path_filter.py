"""Which of a repository's files the user asked for. Names are relative to its root."""

import os
from collections.abc import Sequence
from pathlib import Path

from manyeyes.core.problems import bad_input
from manyeyes.documents.exclude import Excluder


class PathFilter:
    def __init__(self, top: Path, folder: Path, paths: Sequence[str], exclude: Sequence[str]) -> None:
        self.top, self._folder, self._excluder = top, folder.resolve(), Excluder(exclude)
        self._paths = {self._prefix(path): path for path in paths}
        self._matched: set[str] = set()
        self._here = self._prefix(".") if self._folder.is_relative_to(top) else ""

    def holds(self, *names: str) -> bool:
        matched = {prefix for prefix in self._paths for name in names if f"{name}/".startswith(prefix)}
        self._matched |= matched
        return bool(matched) or not self._paths

    def check_paths(self) -> None:
        """Once every change has been through `holds`: a mistyped path must not pass for an unchanged one."""
        for prefix, path in self._paths.items():
            if prefix not in self._matched and not os.path.lexists(self.top / prefix):
                raise bad_input(f"{path} does not exist, and is not among the changes", "Check the path.")

    def reason(self, *names: str) -> str:
        """Why the file is left out. A glob may be written from the root or from the current folder."""
        return self._excluder.reason(*names, *(name.removeprefix(self._here) for name in names))

    def _prefix(self, path: str) -> str:
        given = self._folder / path
        place = given.parent.resolve() / given.name if given.is_symlink() else given.resolve()
        if not place.is_relative_to(self.top):
            raise bad_input(f"{path} is outside the repository {self.top}", "Give paths inside it.")
        return "".join(f"{part}/" for part in place.relative_to(self.top).parts)
