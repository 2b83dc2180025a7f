"""A real fix becomes a task; a correction becomes a lesson."""

import json
import os
import shutil
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.core.wording import shorten, some_of
from manyeyes.privacy.gate import Gate, Policy, numbered
from manyeyes.record.console import Console
from manyeyes.state.locks import BusyError
from manyeyes.trials.items.harness import items_of, lay_over, read_harness
from manyeyes.trials.items.item import covers
from manyeyes.trials.store import LOCK_WAIT, STORE, TrialStore, refused
from manyeyes.trials.tasks.task import OVERLAY, is_test_code, next_id
from manyeyes.trials.tasks.validation import TaskValidation, note_exclusive, validate_task
from manyeyes.trials.tasks.workers import Services

_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")


@dataclass(frozen=True)
class Fix:
    prompt: str
    check: str
    commit: str | None = None  # the fix's last commit; None for what is on disk
    base: str | None = None
    title: str = ""
    precondition: str = ""
    notes: str = ""


async def harvest(store: TrialStore, fix: Fix, console: Console) -> Json:
    if not fix.prompt.strip() or not fix.check.strip():
        raise bad_input("--prompt and --check must not be empty")
    base, tree = await _bounds(store, fix)
    files, patched = await _task_files(store, fix, base, tree)
    Gate(console.redactor.held, Policy("send")).check(
        (data.decode("utf-8", "replace"), numbered(name)) for name, data in files.items()
    )
    area = [item.name for item in items_of(read_harness(store)) if covers(item, patched)]
    notes = f"{console.redactor.deliverable(fix.notes)}\n\nArea: {', '.join(area) or 'no item covers these files'}\n"
    files["notes.md"] = notes.lstrip().encode("utf-8", "replace")
    try:
        async with store.await_lock("preflight", LOCK_WAIT), store.await_lock("tasks", LOCK_WAIT):
            validation = await _admit(store, files, fix, base)
    except BusyError:
        raise refused("a preflight is still running", "Try again when it has ended.") from None
    if validation.verdict == "QUARANTINE":
        for line in console.redactor.shareable(validation.output).strip().splitlines()[-10:]:
            console.show(f"  | {line[:200]}")
        detail = f"the task does not discriminate, and was not kept: {validation.reason}"
        advice = "Repair the check once: it must fail before the fix and pass after it. Failing that, let the task go."
        raise StopError(Exit.FAILED, Problem("bad_input", detail, fix=advice))
    state = "fails before the fix and passes after it" if validation.verdict == "OK" else "is NOT PROVEN:"
    console.say(f"Task {validation.task} {state} {validation.reason}".rstrip(), "bold")
    console.say(f"  {STORE}/tasks/{validation.task}: {some_of(patched)}" + (f"; area: {some_of(area)}" if area else ""))
    return {
        "schema": 1,
        "task": validation.task,
        "verdict": validation.verdict,
        "base_sha": base,
        "files": patched,
        "area": area,
    }


async def _bounds(store: TrialStore, fix: Fix) -> tuple[str, str]:
    """The broken commit, and the fixed tree."""
    git, last = store.git, fix.commit
    first, dots, end = (last or "").partition("..")
    last = await git.commit(end or "HEAD" if dots else last) if last else None
    base = await git.commit(fix.base or (first if dots else f"{last}^" if last else "HEAD"))
    for tip in dict.fromkeys(["HEAD", last or "HEAD"]):
        if (await git.attempt("merge-base", "--is-ancestor", base, tip)).exit_code != 0:
            raise bad_input(
                f"the base {base[:12]} is not in the history of {tip[:12]}", "Name the commit just below the fix."
            )
    if last:
        return base, last
    with tempfile.TemporaryDirectory(prefix="manyeyes-") as scratch:  # the user's staging stays as it is
        aside = git.using(GIT_INDEX_FILE=str(Path(scratch, "index")))
        await aside.text("-c", "core.splitIndex=false", "read-tree", "HEAD")
        await aside.text("-c", "core.splitIndex=false", "add", "-A", ".")
        return base, await aside.text("write-tree")


async def _task_files(store: TrialStore, fix: Fix, base: str, tree: str) -> tuple[dict[str, bytes], list[str]]:
    left_out = [f":(exclude,literal){name}" for name in (".manyeyes", ".claude", *store.config.instruction_files)]
    left_out += [f":(exclude,glob)**/{name}/**" for name in store.config.purge]
    span = (base, tree, "--", ".", *left_out)
    status = (await store.git.text(*_DIFF, "--name-status", "-z", *span)).split("\0")
    patched = dict(zip(status[1::2], status[::2], strict=False))
    if not patched:
        raise bad_input(
            "there is no fix to harvest: the diff is empty", "For a fix that is committed, give --commit REV."
        )
    files = {
        "fix.patch": await store.git.data(
            *_DIFF, "-p", "--binary", "--full-index", "--src-prefix=a/", "--dst-prefix=b/", *span
        ),
        "prompt.txt": os.fsencode(fix.prompt.strip() + "\n"),
        "check.sh": os.fsencode(f"#!/bin/sh\n{fix.check.strip()}\n"),
    }
    if fix.precondition:
        files["precondition.sh"] = os.fsencode(f"#!/bin/sh\n{fix.precondition.strip()}\n")
    # A test written along with the fix belongs to the check; the agent never sees it.
    for path in (path for path, change in patched.items() if change != "D" and is_test_code(path)):
        files[OVERLAY + path] = await store.git.data("cat-file", "blob", f"{tree}:{path}")
    return files, list(patched)


async def _admit(store: TrialStore, files: dict[str, bytes], fix: Fix, base: str) -> TaskValidation:
    """It enters the store only once it has been proved."""
    task_id, title = next_id(store), shorten(fix.title or fix.prompt, 70)
    facts = {
        "schema": 1,
        "id": task_id,
        "title": title,
        "base_sha": base,
        "timeout": store.config.agent_timeout,
        "date": time.strftime("%Y-%m-%d"),
    }
    files["task.yaml"] = "".join(
        f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items()
    ).encode("utf-8", "replace")
    with tempfile.TemporaryDirectory(prefix="manyeyes-") as scratch:
        lay_over(files, folder := Path(scratch, task_id))
        validation = await validate_task(store, folder, Services(store, wait=False))
        if validation.verdict == "OK":
            validation = validation._replace(reason=await note_exclusive(store, folder))
        if validation.verdict != "QUARANTINE":
            store.path("tasks").mkdir(exist_ok=True)
            shutil.move(folder, store.path("tasks", task_id))
    return validation
