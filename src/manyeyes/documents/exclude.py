"""Which files are left out by their name."""

from collections.abc import Sequence
from pathlib import PurePosixPath

_LOCK_NAMES = {"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json"}
_LOCK_SUFFIXES = (".lock", ".lockb", ".lockfile", ".lock.hcl")


class Excluder:
    def __init__(self, globs: Sequence[str] = ()) -> None:
        self._specs = []
        for glob in globs:
            from pathspec import GitIgnoreSpec

            self._specs.append((glob, GitIgnoreSpec.from_lines([glob.removeprefix("./")])))

    def by_flag(self, *paths: str) -> str:
        """The reason, if --exclude matches any of these spellings of one path."""
        return next((f"--exclude {glob}" for glob, spec in self._specs if any(map(spec.match_file, paths))), "")

    def reason(self, *paths: str) -> str:
        name = PurePosixPath(paths[0]).name
        return self.by_flag(*paths) or ("lock file" if name in _LOCK_NAMES or name.endswith(_LOCK_SUFFIXES) else "")
