"""Proves each task without a model: its check fails at the base and passes with the fix."""

import asyncio
import time
from collections.abc import Sequence
from pathlib import Path

from manyeyes.core.files import write_whole
from manyeyes.core.problems import Exit
from manyeyes.core.wording import columns, count
from manyeyes.record.console import Console
from manyeyes.state.locks import BusyError
from manyeyes.trials.store import TrialStore, refused
from manyeyes.trials.tasks.checkouts import remove_leftovers
from manyeyes.trials.tasks.task import task_folders
from manyeyes.trials.tasks.validation import TaskValidation, note_exclusive, validate_task
from manyeyes.trials.tasks.workers import Services, choose_workers


async def preflight(
    store: TrialStore, console: Console, parallel: int | None = None
) -> tuple[list[TaskValidation], Exit]:
    try:
        async with store.await_lock("preflight", 1), store.await_lock("tasks", 60):
            remove_leftovers(store, "preflight")
            validations = await _validate_all(store, task_folders(store), console, parallel)
    except BusyError:
        raise refused("another preflight is running", "Wait for it.") from None
    rows = [
        (validation.task, validation.broken, validation.fixed, f"{validation.verdict} {validation.reason}")
        for validation in validations
    ]
    console.say("\n".join(columns([("TASK", "BROKEN", "FIXED", "VERDICT"), *rows], "")))
    valid, least = sum(validation.verdict == "OK" for validation in validations), store.config.min_tasks
    console.say(
        f"{count(valid, 'valid task')}" + (f"; trials need {least}, so harvest more" if valid < least else ""), "bold"
    )
    if any(validation.verdict == "SKIP" for validation in validations):
        return validations, Exit.REFUSED
    return validations, Exit.USAGE if valid < least else Exit.DONE


async def _validate_all(
    store: TrialStore, folders: Sequence[Path], console: Console, parallel: int | None
) -> list[TaskValidation]:
    workers, limit = choose_workers(store, parallel or store.config.parallel, len(folders), preflight=True)
    console.say(f"Checking {count(len(folders), 'task')} with {count(workers, 'worker')} (limited by {limit})")
    slots, services = asyncio.Semaphore(workers), Services(store, wait=False)

    async def in_company(folder: Path) -> TaskValidation:
        async with slots:
            return await validate_task(store, folder, services)

    validations = []
    for folder, first in zip(folders, await asyncio.gather(*map(in_company, folders)), strict=True):
        validation = (
            await validate_task(store, folder, services) if first.verdict == "QUARANTINE" and workers > 1 else first
        )
        if validation.verdict == "OK":
            validation = validation._replace(reason=await note_exclusive(store, folder))
        elif validation.verdict == "QUARANTINE":
            _quarantine(store, folder, validation, console)
        validations.append(validation)
    return validations


def _quarantine(store: TrialStore, folder: Path, validation: TaskValidation, console: Console) -> None:
    target = store.path("quarantine", folder.name)
    target = target.with_name(f"{folder.name}-{time.strftime('%Y%m%d%H%M%S')}") if target.exists() else target
    target.parent.mkdir(exist_ok=True)
    folder.rename(target)
    output = console.redactor.shareable(validation.output)[-4000:]
    write_whole(
        target / "reason.txt", f"{validation.reason}\nMove this folder back to tasks/ to re-admit it.\n\n{output}"
    )
    console.say(f"  {folder.name} is quarantined: {validation.reason}")
