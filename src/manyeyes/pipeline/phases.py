"""What each phase does. Each leaves its step in the task, for the runner to save."""

import re

from manyeyes.answers.edits import EditError, parse_edits
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.pipeline.roles.asking import INSIDE_TASK, ask, failed
from manyeyes.pipeline.roles.verdict import read_verdict
from manyeyes.pipeline.task_run import TaskRun
from manyeyes.pipeline.tasks.kinds import type_of
from manyeyes.pipeline.tasks.transitions import COLLECT, TEST, latest, patched
from manyeyes.sandbox.checks import run_check, shell
from manyeyes.sandbox.editing import make_edits
from manyeyes.sandbox.guard import patch_objection, patched_files

TEST_OUTPUT_CHARS = 12_000


async def run_phase(run: TaskRun, phase: str) -> Json:
    if phase == COLLECT:
        return await _collect(run, run.entry.steps[-1])
    step = await _test(run) if phase == TEST else await ask(run, phase)
    if step["ok"] and phase != TEST and type_of(run.entry, phase) == "overseer":
        _rule(run, step)
    run.entry.steps.append(step)
    if step.get("ruling") == "APPROVE":
        run.entry.sealed = run.entry.digest()
    return step


async def _collect(run: TaskRun, step: Json) -> Json:
    """From the implementer's work, which is already saved as paid for, to a patch."""
    try:
        if not step["in_place"]:
            await _make_edits(run, step["text"])
        patch = await _diff(run)
        if objection := patch_objection(patch, run.folder):
            raise EditError(objection)
    except EditError as error:
        run.log("safety", check="edits", passed=False)
        return failed(step, Problem("bad_edit", str(error), step["channel"]))
    if not patch:
        fix = "Say more exactly what to change, or choose another implementer."
        return failed(step, Problem("empty", "the implementer changed no file", step["channel"], fix))
    if step["in_place"] and (restored := _unmasked(run, patch)) != patch:
        await run.restore_copy(restored)
        patch = await _diff(run)
    run.log("safety", check="edits", passed=True)
    changes = patched_files(patch)
    deleted = [change.path for change in changes if change.deleted]
    step |= {"patch": patch, "files": list(dict.fromkeys(change.path for change in changes)), "deleted": deleted}
    return step


async def _make_edits(run: TaskRun, answer: str) -> None:
    edits = parse_edits(answer)
    await run.restore_copy()
    try:
        make_edits(edits, run.folder)
    except EditError:
        if not patched(run.entry):
            raise
        await run.restore_copy("")  # a revision is often written against the first files
        make_edits(edits, run.folder)


async def _diff(run: TaskRun) -> str:
    return (await run.copy.diff()).decode("utf-8", "surrogateescape")


def _unmasked(run: TaskRun, patch: str) -> str:
    """An agent writes the task's placeholders into the files. Only those in brackets are surely ours."""
    restore = run.gate.masks.restore
    return "\n".join(
        re.sub(r"\[[A-Z_]+_\d+\]", lambda found: restore(found[0]), line) if line.startswith("+") else line
        for line in patch.split("\n")
    )


async def _test(run: TaskRun) -> Json:
    await run.restore_copy()
    command, env = run.options.test, {INSIDE_TASK: run.entry.id}
    run.console.say(f"  test: running {command}")
    checked = await run_check(shell(command), run.folder, seconds=run.config.test_timeout, offline=True, env=env)
    if not checked.offline:
        run.console.say("  Note: this system cannot cut the tests off from the network")
    output = run.console.redactor.deliverable(checked.output)
    if len(output) > TEST_OUTPUT_CHARS:  # from a line's start, so that no personal datum is left as a fragment
        output = "(the start is left out)\n" + output[-TEST_OUTPUT_CHARS:].partition("\n")[2]
    facts = {"exit_code": checked.exit_code, "offline": checked.offline, "seconds": round(checked.seconds, 2)}
    run.log("safety", check="tests", passed=checked.exit_code == 0, **facts)
    return {"phase": TEST, "ok": True, "command": command, "text": output, **facts}


def _rule(run: TaskRun, step: Json) -> None:
    """The verdict is what the overseer said; the ruling is what counts."""
    verdict, why = read_verdict(step["text"])
    run.log("safety", check="verdict", passed=bool(verdict), verdict=verdict)
    if not verdict:
        failed(step, Problem("no_verdict", why, step["channel"]))
        return
    tests_fail = latest(run.entry, TEST).get("exit_code", 0) != 0
    step |= {"verdict": verdict, "ruling": "NEEDS_REVISION" if verdict == "APPROVE" and tests_fail else verdict}
    if step["ruling"] == "NEEDS_REVISION" and step["phase"] == "oversee":
        run.entry.depth += 1
        run.entry.turns += 1
