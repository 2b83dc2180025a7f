"""A task's own repository, and running its scripts there."""

import codecs
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from manyeyes.drivers.programs import find_on_path
from manyeyes.sandbox.checks import CheckResult, run_check
from manyeyes.sandbox.throwaway import Sandbox
from manyeyes.trials.items.harness import Harness, install, lay_over
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import OVERLAY, TrialTask

_CANNOT_START = 127  # the exit code that a shell gives
_GIVE_THE_FIX_AWAY = ("fix.patch", "notes.md")


class Checkout:
    """A sandbox at a task's base commit, in which the task's scripts can run."""

    def __init__(self, store: TrialStore, task: TrialTask, sandbox: Sandbox, commit: str) -> None:
        self.sandbox = sandbox
        self._task = task
        self._config = store.config
        self._commit = commit

    async def check(self) -> CheckResult:
        """Runs the check. It leaves the task's own test files behind, so reset the sandbox before an agent sees it."""
        self._purge_caches()
        overlay = {}
        for name, data in self._task.files.items():
            if name.startswith(OVERLAY):
                overlay[name.removeprefix(OVERLAY)] = data
        lay_over(overlay, self.sandbox.folder)
        return await self._run("check.sh")

    async def precondition(self) -> CheckResult:
        return await self._run("precondition.sh")

    def _purge_caches(self) -> None:
        """Python trusts bytecode whose source has the same size and second, so a cache could hide an edit."""
        for folder, subfolders, _ in os.walk(self.sandbox.folder):
            caches = set(subfolders).intersection(self._config.purge)
            for name in caches:
                subfolders.remove(name)  # so that the walk does not enter it
                path = Path(folder, name)
                if path.is_symlink():
                    path.unlink()
                else:
                    shutil.rmtree(path)

    async def _run(self, script_name: str) -> CheckResult:
        """Runs a script from a copy of the task's folder, which lacks the fix and exists only for that time."""
        files = {name: data for name, data in self._task.files.items() if name not in _GIVE_THE_FIX_AWAY}
        script = files[script_name].removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
        files[script_name] = script

        with tempfile.TemporaryDirectory(prefix="manyeyes-task-", ignore_cleanup_errors=True) as task_copy:
            lay_over(files, Path(task_copy))
            argv = _command_line(Path(task_copy, script_name), script)
            env = {**self._config.env, "TASK_DIR": task_copy, "BASE_COMMIT": self._commit}
            seconds = self._config.check_timeout
            try:
                return await run_check(argv, self.sandbox.folder, seconds=seconds, offline=False, env=env)
            except OSError as error:
                output = f"{script_name} cannot be started: {error.strerror}"
                return CheckResult(exit_code=_CANNOT_START, output=output, seconds=0, offline=False)


def _command_line(path: Path, script: bytes) -> list[str]:
    if script.startswith(b"#!") and os.name == "posix":
        return [str(path)]
    shell = find_on_path("sh", os.environ) or "/bin/sh"
    return [shell, str(path)]


@asynccontextmanager
async def exported(
    store: TrialStore, task: TrialTask, kind: str, harness: Harness | None = None
) -> AsyncIterator[Sandbox]:
    """A sandbox with the base tree's files alone, so that neither the store nor any history gives the fix away."""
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
    """The exported files, as a repository with one commit."""
    async with exported(store, task, kind, harness) as sandbox:
        commit = await sandbox.seal()
        yield Checkout(store, task, sandbox, commit)


def remove_leftovers(store: TrialStore, kind: str) -> int:
    """Removes and counts the sandboxes of one kind of work. The caller must hold the lock of that kind."""
    parent = store.sandboxes() / kind
    folders = list(parent.glob("*"))
    for folder in folders:
        Sandbox(folder).remove()
    return len(folders)
