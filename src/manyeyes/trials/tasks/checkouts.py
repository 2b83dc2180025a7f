"""A task's own repository, and running its scripts there."""

import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from manyeyes.drivers.programs import find_on_path
from manyeyes.engine.sandbox_checks import Checked, run_check
from manyeyes.trials.items.harness import Harness, install, lay_over
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import OVERLAY, TrialTask
from manyeyes.workspace.sandbox import Sandbox


class Checkout:
    def __init__(self, store: TrialStore, task: TrialTask, sandbox: Sandbox, commit: str) -> None:
        self.sandbox, self._task, self._config, self._commit = sandbox, task, store.config, commit

    async def check(self) -> Checked:
        """It leaves the task's own test files behind: reset the sandbox before an agent sees it."""
        for folder, names, _ in os.walk(self.sandbox.folder):
            # Python trusts bytecode whose source has the same size and second.
            for name in set(names).intersection(self._config.purge):
                names.remove(name)
                path = Path(folder, name)
                path.unlink() if path.is_symlink() else shutil.rmtree(path)
        overlay = {
            name.removeprefix(OVERLAY): data for name, data in self._task.files.items() if name.startswith(OVERLAY)
        }
        lay_over(overlay, self.sandbox.folder)
        return await self._run("check.sh")

    async def precondition(self) -> Checked:
        return await self._run("precondition.sh")

    async def _run(self, script: str) -> Checked:
        """From a copy of the task's folder that lacks the fix, and that exists only while the script runs."""
        files = {name: data for name, data in self._task.files.items() if name not in ("fix.patch", "notes.md")}
        files[script] = files[script].removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        with tempfile.TemporaryDirectory(prefix="manyeyes-task-", ignore_cleanup_errors=True) as copy:
            lay_over(files, Path(copy))
            path = str(Path(copy, script))
            names_its_shell = files[script].startswith(b"#!") and os.name == "posix"
            argv = [path] if names_its_shell else [find_on_path("sh", os.environ) or "/bin/sh", path]
            env = {**self._config.env, "TASK_DIR": copy, "BASE_COMMIT": self._commit}
            try:
                return await run_check(
                    argv, self.sandbox.folder, seconds=self._config.check_timeout, offline=False, env=env
                )
            except OSError as error:
                return Checked(127, f"{script} cannot be started: {error.strerror}", 0, offline=False)


@asynccontextmanager
async def exported(
    store: TrialStore, task: TrialTask, kind: str, harness: Harness | None = None
) -> AsyncIterator[Sandbox]:
    """The base tree's files alone: neither the store nor any history can give the fix away."""
    parent = store.sandboxes() / kind
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    sandbox = Sandbox(parent / os.urandom(6).hex())
    try:
        await sandbox.copy_commit(store.git, task.base_sha, without=[".manyeyes"])
        if harness is not None:
            install(harness, sandbox.folder, store.config.instruction_files)
        yield sandbox
    finally:
        sandbox.remove()


@asynccontextmanager
async def checkout(
    store: TrialStore, task: TrialTask, kind: str, harness: Harness | None = None
) -> AsyncIterator[Checkout]:
    """Those files in a one-commit repository."""
    async with exported(store, task, kind, harness) as sandbox:
        yield Checkout(store, task, sandbox, await sandbox.seal())


def remove_leftovers(store: TrialStore, kind: str) -> int:
    """Only while holding the lock of that kind of work."""
    folders = list((store.sandboxes() / kind).glob("*"))
    for folder in folders:
        Sandbox(folder).remove()
    return len(folders)
