"""`pipeline apply`: the one step that writes to the user's files."""

import time

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import count
from manyeyes.pipeline.control import require_a_person
from manyeyes.pipeline.roles.repository import working_tree
from manyeyes.pipeline.tasks.claims import find
from manyeyes.pipeline.tasks.events import log_event
from manyeyes.pipeline.tasks.transitions import patched
from manyeyes.pipeline.tasks.view import brief_json, task_json
from manyeyes.record.console import Console
from manyeyes.sandbox.guard import patch_objection
from manyeyes.state.queue import QueuedTask, open_queue
from manyeyes.workspace.git import Git

_APPLY = ("-c", "apply.ignoreWhitespace=no", "apply", "--whitespace=nowarn")


async def apply(task_id: str, console: Console) -> Json:
    require_a_person("apply")
    with open_queue() as queue:  # held throughout, so that nobody rejects or applies it meanwhile
        entry = find(queue, task_id)
        try:
            await _apply(entry)
        except StopError as stop:
            log_event(console, "error", entry.id, code=stop.problems[0].code, detail=stop.problems[0].detail)
            raise
        entry.applied_at = time.time()
        queue.save(entry)
    log_event(console, "approval", entry.id, action="applied", digest=entry.sealed[:12])
    attempt = patched(entry)
    console.say(
        f"Applied {entry.id} to {count(len(attempt['files']), 'file')}. Nothing is staged or committed.", "bold"
    )
    for name in attempt["files"]:
        console.say(f"  {name}{' (deleted)' if name in attempt['deleted'] else ''}")
    return task_json(entry)


async def _apply(entry: QueuedTask) -> None:
    if entry.applied_at:
        detail = f"nothing was changed: task {entry.id} is already applied"
        raise StopError(Exit.REFUSED, Problem("bad_input", detail, fix="`git diff` shows what is not yet committed."))
    if why := _why_not(entry):
        release = brief_json(entry)["next"] if entry.state != "done" else None
        fix = f"Run `{release or f'manyeyes pipeline show {entry.id}'}`."
        code = Exit.WAITING if entry.state == "pending" else Exit.REFUSED
        raise StopError(code, Problem("not_approved", f"nothing was changed: {why}", fix=fix))
    top, patch = await working_tree(entry.repo), patched(entry)["patch"]
    if objection := patch_objection(patch, top):
        raise StopError(Exit.REFUSED, Problem("bad_edit", f"nothing was changed: {objection}"))
    git, data = Git(top), patch.encode("utf-8", "surrogateescape")
    checked = await git.attempt(*_APPLY, "--check", stdin=data)
    if checked.exit_code != 0:
        said = checked.stderr.strip().rpartition("\n")[2].removeprefix("error: ")
        fix = "Your files have changed since the patch was made. Set those changes aside, or start the task again."
        raise StopError(Exit.FAILED, Problem("bad_edit", f"nothing was changed: {said}", fix=fix))
    await git.data(*_APPLY, stdin=data)


def _why_not(entry: QueuedTask) -> str:
    if entry.state != "done":
        return f"the state of task {entry.id} is {entry.state}" + (f" ({entry.why})" if entry.why else "")
    if not patched(entry):
        return f"task {entry.id} made no patch"
    return "" if entry.sealed == entry.digest() else "the task or its patch was altered after the overseer approved it"
