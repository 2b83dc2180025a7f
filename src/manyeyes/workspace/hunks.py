"""Hunks with enough code around them to be judged. Git compares decoded copies, away from every user setting."""

import os
import re
from pathlib import Path, PurePosixPath

from manyeyes.documents.limits import MOST_INPUT
from manyeyes.workspace.blobs import too_large
from manyeyes.workspace.git import Git

CONTEXT_LINES = 12
MOST_ADDED_BYTES = 12_000  # what whole functions may add to one file's hunks

# Git's built-in patterns for the start of a function.
_LANGUAGES = {
    **{"py": "python", "go": "golang", "rs": "rust", "rb": "ruby", "java": "java", "cs": "csharp", "kt": "kotlin"},
    **{"php": "php", "pl": "perl", "ex": "elixir", "md": "markdown", "tex": "tex", "css": "css"},
    **dict.fromkeys(("c", "h", "cc", "cpp", "hpp"), "cpp"),
}


class Comparison:
    def __init__(self, git: Git, scratch: Path) -> None:
        self._folder = scratch / "sides"
        for side in "ab":
            (self._folder / side).mkdir(parents=True)
        (scratch / "git").mkdir()
        (scratch / "git" / "attributes").write_text(
            "".join(f"*.{end} diff={name}\n" for end, name in _LANGUAGES.items())
        )
        unset = dict.fromkeys(("GIT_DIR", "GIT_CONFIG_GLOBAL"), os.devnull) | {"GIT_CONFIG_PARAMETERS": ""}
        homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME"), str(scratch))
        self._git = git.at(self._folder).using(**unset, **homes, GIT_CONFIG_NOSYSTEM="1", GIT_CONFIG_COUNT="0")

    def put(self, number: int, name: str, side: str, text: str) -> None:
        """One side, "a" or "b", of a numbered file."""
        suffix = PurePosixPath(name).suffix[1:]
        path = self._folder / side / f"{number}.{suffix if suffix in _LANGUAGES else 'txt'}"
        path.write_bytes(text.encode("utf-8", "replace"))

    def drop(self, number: int) -> None:
        for side in "ab":
            for suffix in (*_LANGUAGES, "txt"):
                (self._folder / side / f"{number}.{suffix}").unlink(missing_ok=True)

    async def hunks(self) -> dict[int, str]:
        if (plain := await self._diff()) is None:
            raise too_large("the diff")
        whole = await self._diff("--function-context") or plain
        return {n: whole[n] if len(whole[n]) - len(text) <= MOST_ADDED_BYTES else text for n, text in plain.items()}

    async def _diff(self, *options: str) -> dict[int, str] | None:
        command = ("diff", "--no-index", "--text", "--no-renames", f"-U{CONTEXT_LINES}", *options, "a", "b")
        output = await self._git.attempt(*command, limit=MOST_INPUT)
        if output.exit_code is None:
            return None
        if output.exit_code != bool(output.stdout):  # 1 stands for differences, and for some failures
            raise self._git.failure(output)
        _, *parts = re.split(r"(?m)^diff --git a/[ab]/(\d+)\..*\n", output.stdout.decode("utf-8", "replace"))
        files = zip(parts[::2], parts[1::2], strict=True)
        return {int(number): text[text.index("\n@@") + 1 :] for number, text in files if "\n@@" in text}
