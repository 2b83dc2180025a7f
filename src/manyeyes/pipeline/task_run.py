"""One task in one run: its settings, its cast and its throwaway copy."""

import math
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from manyeyes.channels.machine import Machine
from manyeyes.channels.plan import Seat
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.engine.context import hold_keys, load_context
from manyeyes.engine.engine import Engine
from manyeyes.pipeline.roles.repository import top_of, tracked_files, working_tree
from manyeyes.pipeline.tasks.config import load_config
from manyeyes.pipeline.tasks.events import log_event
from manyeyes.pipeline.tasks.kinds import CODE_TYPES
from manyeyes.pipeline.tasks.options import TaskOptions
from manyeyes.pipeline.tasks.transitions import COLLECT, TEST, latest, next_phase, patched
from manyeyes.record.console import Console
from manyeyes.sandbox.throwaway import Sandbox
from manyeyes.state.queue import QueuedTask, open_queue
from manyeyes.workspace.git import Git

_PREFIX = "manyeyes-pipeline-"


class TaskRun:
    def __init__(self, entry: QueuedTask, options: TaskOptions, engine: Engine) -> None:
        """`engine` is that of the command, which may have paid for other tasks already."""
        console = engine.console
        self.entry, self.console, self.options = entry, console, options.for_task(entry.options)
        if tested := latest(entry, TEST):  # or a later attempt would be judged by an earlier one's result
            self.options = replace(self.options, test=tested["command"])
        self.context = load_context(self.options.channels, console)
        self.config = load_config(self.context.settings, self.options.channels, os.environ)
        self.mode = self.options.mode or self.config.mode
        self.gate = self.context.gate(self.options.policy)
        limit = self.context.settings.max_cost(options.max_cost)
        if options.max_cost is None and "max_cost" in entry.options:  # it holds for the task, over all its runs
            limit = entry.options["max_cost"] - sum(step.get("cost_usd") or 0 for step in entry.steps)
        self.engine = engine.capped(limit - engine.ledger.spent.counted)
        self.cast: dict[str, Seat] = {}
        self.folder, self.names = Path(entry.repo), list[str]()  # what the models are shown
        self.sandbox: Sandbox | None = None

    @property
    def phase(self) -> str | None:
        return next_phase(self.entry, tests=bool(self.options.test))

    @property
    def copy(self) -> Sandbox:
        assert self.sandbox
        return self.sandbox

    def log(self, kind: str, **facts: object) -> None:
        log_event(self.console, kind, self.entry.id, **facts)

    def save(self) -> None:
        with open_queue() as queue:
            queue.save(self.entry)

    async def open_files(self) -> None:
        if self.entry.type not in CODE_TYPES:
            if self.folder.is_absolute() and (top := await top_of(self.folder)):
                self.folder, self.names = top, await tracked_files(top)
            return
        top = await working_tree(self.entry.repo)
        if self.phase == COLLECT and Path(self.entry.sandbox, "books").is_dir() and self.entry.sandbox:
            self.sandbox = Sandbox(Path(self.entry.sandbox))  # it holds work that is paid for
        else:
            remove_copy(self.entry)
            self.entry.sandbox = tempfile.mkdtemp(prefix=_PREFIX)
            if self.entry.state == "running":
                self.save()
            self.sandbox = Sandbox(Path(self.entry.sandbox))
            await self.sandbox.copy_working_files(Git(top))
            await self.sandbox.seal()
            await self.restore_copy()
        self.folder = self.sandbox.folder

    async def restore_copy(self, patch: str | None = None) -> None:
        """To the user's files with this patch, or the latest, and nothing that a test or an agent left behind."""
        await self.copy.reset()
        if patch := patched(self.entry).get("patch") if patch is None else patch:
            try:
                await self.copy.apply(patch.encode("utf-8", "surrogateescape"))
            except StopError:
                detail = "your files have changed, and the task's patch no longer fits them"
                raise StopError(Exit.REFUSED, Problem("bad_edit", detail, fix="Undo that, or start again.")) from None
        self.names = _names(self.copy.files(), self.copy.folder)

    def close(self) -> None:
        if self.phase != COLLECT:
            remove_copy(self.entry)


def queue_engine(console: Console) -> Engine:
    """The engine of a pipeline command. Each task brings its own registry and limit, and caps this by the latter."""
    return Engine(Machine(os.environ, hold_keys(console)), console, math.inf)


def remove_copy(entry: QueuedTask) -> None:
    if Path(entry.sandbox).name.startswith(_PREFIX):
        Sandbox(Path(entry.sandbox)).remove()
    entry.sandbox = ""


def _names(paths: Sequence[Path], top: Path) -> list[str]:
    return [path.relative_to(top).as_posix() for path in paths]
