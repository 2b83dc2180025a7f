"""The trial store, `.manyeyes/trials/` in a repository, and what belongs to it elsewhere."""

import asyncio
import hashlib
import os
import re
import tempfile
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from manyeyes.core.places import home
from manyeyes.core.problems import Exit, Problem, StopError, bad_config, bad_input
from manyeyes.record.console import Console
from manyeyes.state.locks import BusyError, exclusive
from manyeyes.trials.config import Config, load_config
from manyeyes.workspace.git import Git

STORE = ".manyeyes/trials"
LOCK_WAIT = 900  # seconds, while a preflight may be moving tasks
NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")


@dataclass(frozen=True)
class TrialStore:
    top: Path
    config: Config

    @property
    def git(self) -> Git:
        return Git(self.top)

    def path(self, *parts: str) -> Path:
        """Inside the store: tasks, quarantine, candidate, graveyard, results, lessons.md, journal.md, config.yaml."""
        return self.top.joinpath(STORE, *parts)

    @property
    def private(self) -> Path:
        """For locks and caches, which belong to this machine."""
        return home() / "trials" / self._tag

    def sandboxes(self) -> Path:
        """This repository's own subfolder of the sandbox root; nothing else there is ever removed."""
        temp = Path(tempfile.gettempdir()).resolve()
        user = os.getuid() if hasattr(os, "getuid") else 0
        root = temp / f"manyeyes-trials-{user}"
        if self.config.sandbox_root:
            root = (self.top / Path(self.config.sandbox_root).expanduser()).resolve()
        elif os.path.lexists(root) and root.lstat().st_uid != user:
            raise bad_config(f"{root} belongs to another user", "Set sandbox_root to a folder of your own.")
        if root in (Path(root.anchor), temp, Path.home().resolve()):
            raise bad_config(f"sandbox_root {root} is too shallow", "Name a folder that is for sandboxes alone.")
        if root.is_relative_to(self.top) or self.top.is_relative_to(root):
            raise bad_config(f"sandbox_root {root} overlaps the repository", "Name a folder outside it.")
        return root / self._tag

    @contextmanager
    def lock(self, name: str, wait: float = 0) -> Iterator[None]:
        """sweep, preflight, tasks or services. Raises BusyError."""
        with exclusive(self.private / f"{name}.lock", wait):
            yield

    @asynccontextmanager
    async def await_lock(self, name: str, wait: float) -> AsyncIterator[None]:
        """Like `lock`, but other work and Ctrl-C get their turn while it waits."""
        deadline = time.monotonic() + wait
        with ExitStack() as stack:
            while True:
                try:
                    stack.enter_context(self.lock(name))
                    break
                except BusyError:
                    if time.monotonic() >= deadline:
                        raise
                await asyncio.sleep(0.1)
            yield

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name):
                return False
        except BusyError:
            return True

    @property
    def _tag(self) -> str:
        return hashlib.sha256(os.fsencode(self.top)).hexdigest()[:12]


async def open_store(console: Console, *, must_exist: bool = True) -> TrialStore:
    top = await Git(Path.cwd()).top()
    if must_exist and not (top / STORE).is_dir():
        raise bad_input("this repository has no trial store", "Run `manyeyes trial init`.")
    return TrialStore(top, load_config(top / STORE / "config.yaml", console.say))


def refused(detail: str, fix: str, code: str = "bad_input") -> StopError:
    """Nothing has been spent."""
    return StopError(Exit.REFUSED, Problem(code, f"REFUSED: {detail}", fix=fix))
