"""Validates one task without a model: its check must fail at the base and pass with the fix."""

import asyncio
import os
import re
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.files import write_whole
from manyeyes.core.problems import StopError
from manyeyes.documents.config import read_config_text
from manyeyes.engine.sandbox_checks import Checked
from manyeyes.state.locks import BusyError
from manyeyes.state.store import Store
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.checkouts import checkout
from manyeyes.trials.tasks.task import TrialTask, is_test_code, load_task
from manyeyes.trials.tasks.workers import Services, needs_services


class TaskValidation(NamedTuple):
    task: str
    verdict: str  # OK, SKIP or QUARANTINE
    broken: str = "-"
    fixed: str = "-"
    reason: str = ""
    output: str = ""


async def validate_task(store: TrialStore, folder: Path, services: Services) -> TaskValidation:
    store.sandboxes()  # a bad root is the configuration's fault, not the task's
    try:
        task = load_task(folder, store)
        if re.search(re.escape(os.fsencode(store.top)) + rb"(?![\w.-])", task.files["check.sh"]):
            return TaskValidation(
                task.id, "QUARANTINE", reason="the check names the real repository, so it measures the wrong code"
            )
        if not await store.git.find_commit(task.base_sha):
            shallow = await store.git.text("rev-parse", "--is-shallow-repository") == "true"
            return TaskValidation(
                task.id, "SKIP" if shallow else "QUARANTINE", reason="its base commit is not in this clone"
            )
        async with services.for_task(task):
            return await _discriminates(store, task)
    except BusyError:
        return TaskValidation(folder.name, "SKIP", reason="a sweep is using the shared services")
    except StopError as stop:
        if stop.problems[0].code != "bad_config":
            raise
        return TaskValidation(folder.name, "QUARANTINE", reason=stop.problems[0].detail)


async def _discriminates(store: TrialStore, task: TrialTask) -> TaskValidation:
    async with checkout(store, task, "preflight") as work:
        if task.has_precondition and (ready := await work.precondition()).exit_code != 0:
            return TaskValidation(task.id, "SKIP", reason="its precondition failed", output=ready.output)
        broken = await work.check()
        validation = TaskValidation(task.id, "QUARANTINE", _word(broken), output=broken.output)
        if broken.exit_code in (0, None):
            return validation._replace(
                reason=f"the check {'times out' if broken.exit_code is None else 'passes'} before the fix"
            )
        test_edits = [f"--exclude={re.sub(r'[][*?]', '?', path)}" for path in task.patched if is_test_code(path)]
        ways: dict[str, list[str]] = {"the check fails with the fix": []}
        ways |= {"the check needs the fix's edits to test code": test_edits} if test_edits else {}
        for reason, options in ways.items():
            await work.sandbox.reset()
            try:
                await work.sandbox.apply(task.patch, *options)
            except StopError as stop:
                return validation._replace(reason="the patch does not apply", output=stop.problems[0].detail)
            if (fixed := await work.check()).exit_code != 0:
                return validation._replace(fixed=_word(fixed), reason=reason, output=fixed.output)
    return TaskValidation(task.id, "OK", "fail", "pass")


async def note_exclusive(store: TrialStore, folder: Path) -> str:
    """Once for each version of a task, two copies at the same time. A value that the user wrote stands."""
    task, tried = load_task(folder, store), Store(store.private / "paired.json")
    if task.exclusive is not None or needs_services(store, task) or task.version in tried.read():
        return ""
    async with checkout(store, task, "preflight") as one, checkout(store, task, "preflight") as other:
        for work in (one, other):
            await work.sandbox.apply(task.patch)
        together = await asyncio.gather(one.check(), other.check())
    if all(result.exit_code == 0 for result in together):
        with tried.update() as versions:
            versions[task.version] = task.id
        return ""
    write_whole(folder / "task.yaml", read_config_text(folder / "task.yaml").rstrip() + "\nexclusive: true\n")
    return "(passes only alone: marked exclusive)"


def _word(result: Checked) -> str:
    return "timeout" if result.exit_code is None else "fail" if result.exit_code else "pass"
