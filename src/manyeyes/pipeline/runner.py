"""Takes one claimed task as far as it may go, saving each phase as it ends."""

import asyncio
import time
from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import duration
from manyeyes.pipeline.phases import run_phase
from manyeyes.pipeline.preflight import preflight
from manyeyes.pipeline.roles.asking import failed
from manyeyes.pipeline.task_run import TaskRun
from manyeyes.pipeline.tasks import transitions
from manyeyes.pipeline.tasks.claims import STOPPED, stop_marker
from manyeyes.pipeline.tasks.transitions import COLLECT, TEST, SafetyCheck
from manyeyes.pipeline.tasks.view import outcome_of
from manyeyes.state.queue import open_queue

POLL_SECONDS = 0.1


class TaskEnding(NamedTuple):
    code: Exit
    problems: Sequence[Problem] = ()


async def run_task(run: TaskRun) -> TaskEnding:
    """Whatever happens, the task is left in a state that is true. One that is cut short stays eligible."""
    entry, work = run.entry, asyncio.create_task(_advance(run))
    try:
        while not work.done() and not stop_marker().exists():
            await asyncio.wait([work], timeout=POLL_SECONDS)
        ending = work.result() if work.done() else TaskEnding(Exit.REFUSED, [STOPPED])
    except StopError as stop:
        ending = TaskEnding(stop.exit_code, stop.problems)
    except Exception:  # left eligible, it would end every later run too, and might be paid for each time
        entry.state, entry.why = "failed", "its run ended with an error"
        raise
    finally:
        work.cancel()
        await asyncio.wait([work])
        if entry.state == "running":
            entry.state, entry.why = "approved", "its last run did not get to the end"
        run.close()
        run.save()
    for problem in ending.problems:
        run.log("error", code=problem.code, channel=problem.channel, detail=problem.detail)
    return ending


async def _advance(run: TaskRun) -> TaskEnding:
    entry = run.entry
    if ending := _enforce(run, transitions.at_dispatch(entry, run.config, time.time())):
        return ending
    while phase := run.phase:
        stopped = stop_marker().exists()
        run.log("safety", check="stop", passed=not stopped)
        if stopped:
            return TaskEnding(Exit.REFUSED, [STOPPED])
        if phase not in (COLLECT, TEST):
            with open_queue() as queue:
                length = transitions.messages(queue.thread(entry.thread))
            if ending := _enforce(run, transitions.before_phase(entry, phase, run.config, run.mode, length)):
                return ending
        if not run.cast:
            await preflight(run)
        if ending := await _step(run, phase):
            return ending
    last = entry.steps[-1]
    if last.get("ruling", "APPROVE") != "APPROVE":
        entry.state, entry.why = "rejected", f"the overseer said {last['ruling']}"
        return TaskEnding(Exit.FAILED)
    if ending := _enforce(run, transitions.at_the_end(entry)):
        return ending
    entry.state = "done"
    return TaskEnding(Exit.DONE)


async def _step(run: TaskRun, phase: str) -> TaskEnding | None:
    entry, code = run.entry, Exit.INCONCLUSIVE
    try:
        step = await run_phase(run, phase)
    except StopError as stop:  # the gate refused a hand-off, or git could not read the copy
        if phase != COLLECT:
            entry.steps.append({"phase": phase, "text": ""})
        step, code = failed(entry.steps[-1], stop.problems[0]), max(stop.exit_code, Exit.REFUSED)
    if problem := step.get("problem"):
        entry.state, entry.why = "failed", f"{step['phase']} failed ({problem['code']})"
        run.save()
        return TaskEnding(
            code, [Problem(problem["code"], problem["detail"], problem["channel"], problem["suggested_fix"])]
        )
    run.save()
    if run.phase != COLLECT:
        run.console.say(f"  {step['phase']}: {outcome_of(step)} ({duration(step['seconds'])})")
    return None


def _enforce(run: TaskRun, checks: Sequence[SafetyCheck]) -> TaskEnding | None:
    entry = run.entry
    for check in checks:
        run.log("safety", check=check.name, passed=check.passed)
    if not (broken := next((check for check in checks if not check.passed), None)):
        return None
    if broken.name == "approval_intact":  # what is there now has been shown to nobody
        entry.state, entry.why, entry.approval = "pending", broken.why, {}
    elif broken.state == "pending":
        entry.hold(broken.why)
    else:
        entry.state, entry.why = broken.state, broken.why
        entry.shown = entry.shown if entry.approval else entry.digest()
        fix = "Approve it again, which restarts the clock." if broken.state == "expired" else ""
        return TaskEnding(Exit.REFUSED, [Problem("limit", broken.why, fix=fix)])
    run.log("approval", action="held", check=broken.name)
    return TaskEnding(Exit.WAITING)
