"""The phase that turns an implementer's work into a patch.

It is a phase of its own so that the paid work is saved first, and outlives a kill while git is still reading the copy.
"""

import re

from msgspec.structs import asdict

from manyeyes.answers.edits import EditError, parse_edits
from manyeyes.core.problems import Problem
from manyeyes.pipeline.task_run import TaskRun
from manyeyes.pipeline.tasks.steps import PatchStep, RoleStep, latest_patch
from manyeyes.privacy.masks import Masks
from manyeyes.sandbox.editing import make_edits
from manyeyes.sandbox.guard import patch_objection, patched_files

_PLACEHOLDER = re.compile(r"\[[A-Z_]+_\d+\]")


async def collect(run: TaskRun, step: RoleStep) -> RoleStep:
    """The implementer's step with its patch, or else with its problem."""
    try:
        patch = await _allowed_patch(run, step)
    except EditError as error:
        run.log("safety", check="edits", passed=False)
        return step.failing_with(Problem("bad_edit", str(error), step.channel))
    if not patch:
        fix = "Say more exactly what to change, or choose another implementer."
        return step.failing_with(Problem("empty", "the implementer changed no file", step.channel, fix))

    if step.in_place:
        unmasked = _unmasked(patch, run.gate.masks)
        if unmasked != patch:
            await run.reset_copy(unmasked)
            patch = await _diff(run)
    run.log("safety", check="edits", passed=True)
    return _with_patch(step, patch)


async def _allowed_patch(run: TaskRun, step: RoleStep) -> str:
    if not step.in_place:
        await _make_edits(run, step.text)
    patch = await _diff(run)
    objection = patch_objection(patch, run.folder)
    if objection:
        raise EditError(objection)
    return patch


async def _make_edits(run: TaskRun, answer: str) -> None:
    edits = parse_edits(answer)
    await run.restore_copy()
    try:
        make_edits(edits, run.folder)
    except EditError:
        if not latest_patch(run.task):
            raise
        # A revision is often written against the user's files, and not against the attempt before it.
        await run.reset_copy(patch="")
        make_edits(edits, run.folder)


async def _diff(run: TaskRun) -> str:
    patch = await run.copy.diff()
    return patch.decode("utf-8", "surrogateescape")


def _unmasked(patch: str, masks: Masks) -> str:
    """An agent writes the task's placeholders into the files. Only those in brackets are surely ours."""
    lines = []
    for line in patch.split("\n"):
        if line.startswith("+"):
            line = _PLACEHOLDER.sub(lambda placeholder: masks.restore(placeholder[0]), line)
        lines.append(line)
    return "\n".join(lines)


def _with_patch(step: RoleStep, patch: str) -> PatchStep:
    files = patched_files(patch)
    paths = dict.fromkeys(file.path for file in files)  # git lists a file twice if it becomes a link
    deleted = [file.path for file in files if file.deleted]
    return PatchStep(**asdict(step), patch=patch, files=list(paths), deleted=deleted)
