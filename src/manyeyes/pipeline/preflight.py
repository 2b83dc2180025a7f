"""The free checks of every phase that is left, before the first is paid for."""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from manyeyes.channels.cost import likely_cost
from manyeyes.channels.describe import price_tag
from manyeyes.channels.plan import Seat
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.core.tokens import likely_tokens
from manyeyes.core.wording import columns, dollars
from manyeyes.pipeline.roles.prompts import make_prompt
from manyeyes.pipeline.roles.role_choice import choose_seats, edits_in_place
from manyeyes.pipeline.task_run import TaskRun
from manyeyes.pipeline.tasks.transitions import roles_left
from manyeyes.sandbox.checks import run_check, scan_sandbox, shell

HAND_OFF_TOKENS = 2_000  # what each earlier role usually adds to a prompt


async def preflight(run: TaskRun) -> list[Json]:
    """Casts the roles, makes the copy, and shows and returns the plan."""
    entry = run.entry
    await run.open_files()
    run.cast = await _working_cast(run)
    if run.sandbox and (_reads_the_copy(run) or not run.gate.policy.mask_secrets):
        _scan(run)
    if run.sandbox:
        await _check_test_command(run)
    rows = []
    for earlier, (role, seat) in enumerate(run.cast.items()):
        prompt = make_prompt(entry, role, seat.channel, run.folder, run.names, run.gate)
        tokens = likely_tokens(prompt.system + prompt.user) + earlier * HAND_OFF_TOKENS
        first, *rest = (_route(channel, tokens) for channel in seat.routes)
        rows.append({"role": role, **first, "fallbacks": rest})
    run.console.say("\n".join(_plan_lines(run, rows)))
    likely, limit = sum(row["likely_usd"] or 0 for row in rows), run.engine.ledger.limit
    if likely > limit or (not limit and any(row["likely_usd"] is None for row in rows)):
        detail = f"the likely cost ({dollars(likely or None)}) is over the {dollars(limit)} that --max-cost leaves"
        raise StopError(Exit.REFUSED, Problem("over_budget", detail))
    return rows


async def _working_cast(run: TaskRun) -> dict[str, Seat]:
    """A CLI that is installed but cannot start is left out, and the roles are shared out again."""
    broken: dict[str, Problem] = {}
    while True:
        try:
            cast = choose_seats(run.entry, roles_left(run.entry), run.options, run.context, run.config, without=broken)
        except StopError as stop:
            raise StopError(stop.exit_code, *(broken.values() or stop.problems)) from None
        routes = (channel for seat in cast.values() for channel in seat.routes)
        if not (
            found := {
                channel.name: problem for channel in routes if (problem := await run.engine.probes.trouble(channel))
            }
        ):
            break
        broken |= found
    for problem in broken.values():
        run.console.say(f"Note: {problem.channel} is left out: {problem.detail}")
    return cast


def _reads_the_copy(run: TaskRun) -> bool:
    return "implement" in run.cast and any(map(edits_in_place, run.cast["implement"].routes))


def _scan(run: TaskRun) -> None:
    try:
        scan_sandbox(run.copy, run.gate)
    except StopError as stop:
        if not _reads_the_copy(run):
            raise
        fix = "Remove it from the tracked files. The implementer reads them itself, so only an API's can be masked."
        raise StopError(stop.exit_code, *(replace(problem, fix=fix) for problem in stop.problems)) from None


async def _check_test_command(run: TaskRun) -> None:
    """A command that cannot start would fail every attempt."""
    found = re.match(r"\s*([\w./-]+)(?:\s|$)", run.options.test)
    if not found or sys.platform == "win32":
        return
    program = found[1]
    if "/" in program and not Path(program).is_absolute():  # the implementer may be about to write it
        if Path(run.entry.repo, program).exists() and not (run.folder / program).exists():
            raise bad_input(f"--test runs in a copy of the tracked files, which lacks {program}", "Give its full path.")
    elif (await run_check(shell(f"command -v {program}"), run.folder, seconds=30, offline=False)).exit_code:
        raise bad_input(f"the test command's program was not found: {program}", "Install it, or correct --test.")


def _route(channel: Channel, tokens: int) -> Json:
    facts = {"channel": channel.name, "model": channel.model_label, "vendor": channel.vendor}
    return facts | {"billing": channel.billing, "likely_usd": likely_cost(channel, tokens)}


def _billing(route: Json) -> str:
    return price_tag(route["billing"], route["likely_usd"])


def _plan_lines(run: TaskRun, rows: list[Json]) -> Iterator[str]:
    yield f"Roles ({run.mode})"
    table = columns([(row["role"], row["channel"], row["model"], row["vendor"], _billing(row)) for row in rows])
    for row, line in zip(rows, table, strict=True):
        yield line
        yield from (f"    fallback {each['channel']}: {each['model']}, {_billing(each)}" for each in row["fallbacks"])
    routes = {channel.name: channel for seat in run.cast.values() for channel in seat.routes}.values()
    if any(channel.paid for channel in routes):
        likely = sum(row["likely_usd"] or 0 for row in rows)
        yield f"Cost: likely {dollars(likely)} a turn, ceiling {dollars(run.engine.ledger.limit)} (--max-cost)"
    else:
        yield "Cost: no API charges"
    for channel in routes:
        if channel.paid and not (channel.provider and channel.price):
            yield f"Note: --max-cost cannot hold what {channel.name} spends"
        if channel.trains_on_input or channel.may_train:
            yield f"Note: {channel.name} {'trains' if channel.trains_on_input else 'may train'} on input"
    if run.sandbox:
        yield f"Tests: {run.options.test or 'none will run (give a command with --test)'}"
        writer, judge = run.cast["implement"].channel, run.cast["oversee"].channel
        if writer.name == judge.name or (writer.model and writer.model == judge.model):
            yield "Warning: the overseer is the implementer's own model, so it judges its own work"
        if _reads_the_copy(run) and (run.gate.policy.terms or run.gate.masks.counts()):
            yield f"Note: {writer.name} reads the files itself, so names and personal data in them are not masked"
