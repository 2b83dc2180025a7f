"""Running git, with none of our keys in its environment."""

import asyncio
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.core.wording import shorten
from manyeyes.drivers import process
from manyeyes.drivers.programs import find_on_path

SECONDS = 300
MOST_BYTES = 200_000_000

_PASSED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ", "TMPDIR", "XDG_CONFIG_HOME", "SUDO_UID", "DEVELOPER_DIR"),
    *("SYSTEMROOT", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "PROGRAMDATA"),
    *("GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM"),
)
_PASSED_PREFIXES = ("GIT_CONFIG_", "GIT_AUTHOR_", "GIT_COMMITTER_")
_FIXED = {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"}
_FIXES = {
    "not a git repository": "Run it inside a git repository, or give files to review.",
    "dubious ownership": "If you trust the folder, run `git config --global --add safe.directory FOLDER`.",
}


class Output(NamedTuple):
    exit_code: int | None  # None: it was stopped at the size limit
    stdout: bytes
    stderr: str


class Git:
    """GIT_DIR and its kin are not inherited, since they would override `folder`; `extra` can set any variable."""

    def __init__(
        self, folder: Path, environ: Mapping[str, str] = os.environ, extra: Mapping[str, str] | None = None
    ) -> None:
        self.folder, self._environ, self._extra = folder, environ, dict(extra or {})

    def at(self, folder: Path) -> "Git":
        return Git(folder, self._environ, self._extra)

    def using(self, **variables: str) -> "Git":
        return Git(self.folder, self._environ, self._extra | variables)

    async def text(self, *args: str, stdin: bytes = b"") -> str:
        """The output without its last line end, decoded as file names are."""
        return os.fsdecode(await self.data(*args, stdin=stdin)).removesuffix("\n")

    async def data(self, *args: str, stdin: bytes = b"") -> bytes:
        """The whole output, or StopError."""
        output = await self.attempt(*args, stdin=stdin)
        if output.exit_code != 0:
            raise self.failure(output)
        return output.stdout

    async def attempt(self, *args: str, stdin: bytes = b"", limit: int = MOST_BYTES) -> Output:
        """For a command whose exit code is an answer."""
        if not (program := find_on_path("git", self._environ)):
            raise StopError(Exit.USAGE, Problem("no_binary", "git is not on PATH", fix="Install git."))
        streams = {process.STDOUT: bytearray(), process.STDERR: bytearray()}
        child = process.spawn([program, *args], cwd=self.folder, env=self._env(), stdin=stdin, watched=False)
        try:
            async with asyncio.timeout(SECONDS), child as running:
                while len(streams[process.STDOUT]) <= limit and (chunk := await running.read()):
                    streams[chunk[0]] += chunk[1]
        except TimeoutError:
            detail = f"git did not finish within {SECONDS} s in {self.folder}"
            raise bad_input(detail, "Check that `git status` works there.") from None
        except OSError as error:
            raise bad_input(f"cannot run git in {self.folder}: {error.strerror}", "Check the folder.") from None
        stdout, stderr = bytes(streams[process.STDOUT]), streams[process.STDERR].decode("utf-8", "replace")
        return Output(running.exit_code if len(stdout) <= limit else None, stdout, stderr)

    def failure(self, output: Output) -> StopError:
        if output.exit_code is None:
            return bad_input("git's output passed the size limit", "Choose fewer changes.")
        lines = output.stderr.strip().splitlines() or [f"exit code {output.exit_code}"]
        line = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1])
        fix = next((fix for words, fix in _FIXES.items() if words in line), "Mend what git's message names.")
        return bad_input(f"git failed in {self.folder}: {shorten(line, 300)}", fix)

    async def top(self) -> Path:
        """The root of the working tree, or the folder of a bare repository."""
        found = await self.attempt("rev-parse", "--show-toplevel")
        if found.exit_code == 0:
            return Path(os.fsdecode(found.stdout).removesuffix("\n")).resolve()
        return Path(await self.text("rev-parse", "--absolute-git-dir")).resolve()

    async def find_commit(self, ref: str) -> str | None:
        if not ref or ref.startswith(("-", "^")) or "\0" in ref:
            raise bad_input(f"'{ref}' is not a git ref", "Name a branch, a tag or a commit.")
        found = await self.attempt("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
        return found.stdout.decode().strip() if found.exit_code == 0 else None

    async def commit(self, ref: str) -> str:
        if found := await self.find_commit(ref):
            return found
        if "/" not in ref and await self.find_commit(f"origin/{ref}"):
            raise bad_input(f"git knows no commit '{ref}'", f"Did you mean 'origin/{ref}'?")
        raise bad_input(f"git knows no commit '{ref}'", "Check the name with `git log`, or fetch it.")

    async def empty_tree(self) -> str:
        return await self.text("hash-object", "-t", "tree", "--stdin")

    def _env(self) -> dict[str, str]:
        passed = (name for name in self._environ if name.upper() in _PASSED or name.startswith(_PASSED_PREFIXES))
        return {name: self._environ[name] for name in passed} | _FIXED | self._extra
