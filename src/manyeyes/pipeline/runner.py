"""Takes one claimed task as far as it may go, saving each phase as it ends."""

import asyncio
import time
from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import duration
from manyeyes.pipeline.job import Job
from manyeyes.pipeline.phases import run_phase
from manyeyes.pipeline.preflight import preflight
from manyeyes.pipeline.roles.asking import failed
from manyeyes.pipeline.tasks import course
from manyeyes.pipeline.tasks.claims import STOPPED, stop_marker
from manyeyes.pipeline.tasks.course import COLLECT, TEST, Check
from manyeyes.pipeline.tasks.view import outcome_of
from manyeyes.state.queue import open_queue

POLL_SECONDS = 0.1


class Ending(NamedTuple):
    code: Exit
    problems: Sequence[Problem] = ()


async def drive(job: Job) -> Ending:
    """Whatever happens, the task is left in a state that is true. One that is cut short stays eligible."""
    entry, work = job.entry, asyncio.create_task(_advance(job))
    try:
        while not work.done() and not stop_marker().exists():
            await asyncio.wait([work], timeout=POLL_SECONDS)
        ending = work.result() if work.done() else Ending(Exit.REFUSED, [STOPPED])
    except StopError as stop:
        ending = Ending(stop.exit_code, stop.problems)
    except Exception:  # left eligible, it would end every later run too, and might be paid for each time
        entry.state, entry.why = "failed", "its run ended with an error"
        raise
    finally:
        work.cancel()
        await asyncio.wait([work])
        if entry.state == "running":
            entry.state, entry.why = "approved", "its last run did not get to the end"
        job.close()
        job.save()
    for problem in ending.problems:
        job.log("error", code=problem.code, channel=problem.channel, detail=problem.detail)
    return ending


async def _advance(job: Job) -> Ending:
    entry = job.entry
    if ending := _enforce(job, course.at_dispatch(entry, job.config, time.time())):
        return ending
    while phase := job.phase:
        stopped = stop_marker().exists()
        job.log("safety", check="stop", passed=not stopped)
        if stopped:
            return Ending(Exit.REFUSED, [STOPPED])
        if phase not in (COLLECT, TEST):
            with open_queue() as queue:
                length = course.messages(queue.thread(entry.thread))
            if ending := _enforce(job, course.before_phase(entry, phase, job.config, job.mode, length)):
                return ending
        if not job.cast:
            await preflight(job)
        if ending := await _step(job, phase):
            return ending
    last = entry.steps[-1]
    if last.get("ruling", "APPROVE") != "APPROVE":
        entry.state, entry.why = "rejected", f"the overseer said {last['ruling']}"
        return Ending(Exit.FAILED)
    if ending := _enforce(job, course.at_the_end(entry)):
        return ending
    entry.state = "done"
    return Ending(Exit.DONE)


async def _step(job: Job, phase: str) -> Ending | None:
    entry, code = job.entry, Exit.INCONCLUSIVE
    try:
        step = await run_phase(job, phase)
    except StopError as stop:  # the gate refused a hand-off, or git could not read the copy
        if phase != COLLECT:
            entry.steps.append({"phase": phase, "text": ""})
        step, code = failed(entry.steps[-1], stop.problems[0]), max(stop.exit_code, Exit.REFUSED)
    if problem := step.get("problem"):
        entry.state, entry.why = "failed", f"{step['phase']} failed ({problem['code']})"
        job.save()
        return Ending(code, [Problem(problem["code"], problem["detail"], problem["channel"], problem["suggested_fix"])])
    job.save()
    if job.phase != COLLECT:
        job.console.say(f"  {step['phase']}: {outcome_of(step)} ({duration(step['seconds'])})")
    return None


def _enforce(job: Job, checks: Sequence[Check]) -> Ending | None:
    entry = job.entry
    for check in checks:
        job.log("safety", check=check.name, passed=check.passed)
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
        return Ending(Exit.REFUSED, [Problem("limit", broken.why, fix=fix)])
    job.log("approval", action="held", check=broken.name)
    return Ending(Exit.WAITING)
