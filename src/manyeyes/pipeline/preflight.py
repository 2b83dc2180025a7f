"""The free checks of every phase that is left, before the first is paid for."""

import re
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from manyeyes.channels.plan import Seat
from manyeyes.core.problems import Problem, StopError, bad_input
from manyeyes.pipeline.estimate import RoleEstimate, describe_plan, estimate_roles, require_budget
from manyeyes.pipeline.roles.role_choice import RoleChooser
from manyeyes.pipeline.task_run import TaskRun
from manyeyes.pipeline.tasks.transitions import roles_left
from manyeyes.sandbox.checks import run_check, shell
from manyeyes.sandbox.scan import scan_sandbox

_FIRST_WORD = re.compile(r"\s*([\w./-]+)(?:\s|$)")
_LOOKUP_SECONDS = 30


async def preflight(run: TaskRun) -> list[RoleEstimate]:
    """Makes the copy, fills the roles, and shows and returns the plan. Raises StopError if the task cannot run."""
    await run.open_files()
    run.seats = await _working_seats(run)
    if run.sandbox:
        _refuse_secrets_in_copy(run)
        await _check_test_command(run)

    estimates = estimate_roles(run)
    run.console.say(describe_plan(run, estimates))
    require_budget(estimates, run.engine.ledger.limit)
    return estimates


async def _working_seats(run: TaskRun) -> dict[str, Seat]:
    """A CLI that is installed but cannot start is left out, and the roles are shared out again."""
    chooser = RoleChooser(run.task, run.options, run.runtime, run.config)
    roles = roles_left(run.task)
    broken: dict[str, Problem] = {}
    while True:
        try:
            seats = chooser.choose(roles, without=broken)
        except StopError as stop:
            if broken:  # these say better why nobody is left
                raise StopError(stop.exit_code, *broken.values()) from None
            raise
        newly_broken = await _broken_channels(run, seats.values())
        if not newly_broken:
            break
        broken.update(newly_broken)

    for problem in broken.values():
        run.console.say(f"Note: {problem.channel} is left out: {problem.detail}")
    return seats


async def _broken_channels(run: TaskRun, seats: Iterable[Seat]) -> dict[str, Problem]:
    problems = {}
    for seat in seats:
        for channel in seat.routes:
            problem = await run.engine.probes.trouble(channel)
            if problem:
                problems[channel.name] = problem
    return problems


def _refuse_secrets_in_copy(run: TaskRun) -> None:
    """--mask-secrets helps only if every file reaches the implementer by way of a prompt."""
    if not run.implementer_reads_copy:
        if not run.gate.policy.mask_secrets:
            scan_sandbox(run.copy, run.gate)
        return

    try:
        scan_sandbox(run.copy, run.gate)
    except StopError as stop:
        fix = "Remove it from the tracked files. The implementer reads them itself, so only an API's can be masked."
        problems = [replace(problem, fix=fix) for problem in stop.problems]
        raise StopError(stop.exit_code, *problems) from None


async def _check_test_command(run: TaskRun) -> None:
    """A command that cannot start would fail every attempt."""
    first_word = _FIRST_WORD.match(run.options.test)
    if not first_word or sys.platform == "win32":
        return
    program = first_word[1]

    is_in_repository = "/" in program and not Path(program).is_absolute()
    if is_in_repository:
        # One that the user lacks too is let through, since the implementer may be about to write it.
        user_has_it = Path(run.task.repo, program).exists()
        if user_has_it and not (run.folder / program).exists():
            detail = f"--test runs in a copy of the tracked files, which lacks {program}"
            raise bad_input(detail, "Give its full path.")
        return

    lookup = await run_check(shell(f"command -v {program}"), run.folder, seconds=_LOOKUP_SECONDS, offline=False)
    if lookup.exit_code:
        raise bad_input(f"the test command's program was not found: {program}", "Install it, or correct --test.")
