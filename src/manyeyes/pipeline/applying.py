"""`pipeline apply`: the one command that writes to the user's files."""

import time

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import count
from manyeyes.pipeline.tasks.approval import require_a_person
from manyeyes.pipeline.tasks.claims import find_task
from manyeyes.pipeline.tasks.events import log_event
from manyeyes.pipeline.tasks.next_commands import SHOW, advancing_command
from manyeyes.pipeline.tasks.repository import working_tree
from manyeyes.pipeline.tasks.steps import PatchStep, latest_patch
from manyeyes.pipeline.tasks.task_json import task_json
from manyeyes.record.console import Console
from manyeyes.sandbox.guard import patch_objection
from manyeyes.state.queue import QueuedTask, open_queue
from manyeyes.workspace.git import Git

_GIT_APPLY = ("-c", "apply.ignoreWhitespace=no", "apply", "--whitespace=nowarn")


async def apply(task_id: str, console: Console) -> Json:
    require_a_person("apply")
    with open_queue() as queue:  # held throughout, so that nobody rejects or applies the task meanwhile
        task = find_task(queue, task_id)
        try:
            attempt = _approved_attempt(task)
            await _apply_patch(attempt.patch, task.repo)
        except StopError as stop:
            problem = stop.problems[0]
            log_event(console, "error", task.id, code=problem.code, detail=problem.detail)
            raise
        task.applied_at = time.time()
        queue.save(task)

    log_event(console, "approval", task.id, action="applied", digest=task.sealed[:12])
    files = count(len(attempt.files), "file")
    console.say(f"Applied {task.id} to {files}. Nothing is staged or committed.", "bold")
    for name in attempt.files:
        note = " (deleted)" if name in attempt.deleted else ""
        console.say(f"  {name}{note}")
    return task_json(task)


def _approved_attempt(task: QueuedTask) -> PatchStep:
    """The attempt that the overseer approved, exactly as it was then. Raises StopError if there is none to apply."""
    if task.applied_at:
        fix = "`git diff` shows what is not yet committed."
        raise _nothing_changed(Exit.REFUSED, "bad_input", f"task {task.id} is already applied", fix)

    show_command = SHOW.line_for(task)
    if task.state != "done":
        why = f"the state of task {task.id} is {task.state}"
        if task.why:
            why += f" ({task.why})"
        command = advancing_command(task) or show_command
        exit_code = Exit.WAITING if task.state == "pending" else Exit.REFUSED
        raise _nothing_changed(exit_code, "not_approved", why, f"Run `{command}`.")

    attempt = latest_patch(task)
    fix = f"Run `{show_command}`."
    if not attempt:
        raise _nothing_changed(Exit.REFUSED, "not_approved", f"task {task.id} made no patch", fix)
    if task.sealed != task.digest():
        why = "the task or its patch was altered after the overseer approved it"
        raise _nothing_changed(Exit.REFUSED, "not_approved", why, fix)
    return attempt


async def _apply_patch(patch: str, repo: str) -> None:
    top = await working_tree(repo)
    objection = patch_objection(patch, top)
    if objection:
        raise _nothing_changed(Exit.REFUSED, "bad_edit", objection)

    git = Git(top)
    data = patch.encode("utf-8", "surrogateescape")
    trial = await git.attempt(*_GIT_APPLY, "--check", stdin=data)
    if trial.exit_code != 0:
        _, _, last_line = trial.stderr.strip().rpartition("\n")
        fix = "Your files have changed since the patch was made. Set those changes aside, or start the task again."
        raise _nothing_changed(Exit.FAILED, "bad_edit", last_line.removeprefix("error: "), fix)
    await git.data(*_GIT_APPLY, stdin=data)


def _nothing_changed(exit_code: Exit, code: str, why: str, fix: str = "") -> StopError:
    return StopError(exit_code, Problem(code, f"nothing was changed: {why}", fix=fix))
