"""`review` and `ask` from start to end. However a run ends, it leaves a record and a result."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.result import (
    CostEstimate,
    PlannedChannel,
    Result,
    RoundState,
)
from manyeyes.documents.material import Material
from manyeyes.engine.context import Context, load_context
from manyeyes.engine.engine import Engine, open_engine
from manyeyes.record.console import Console
from manyeyes.record.folder import new_folder
from manyeyes.record.run_log import RunLog
from manyeyes.report.summary import summary_lines
from manyeyes.review.conclude import empty_result, exit_code
from manyeyes.review.options import Options
from manyeyes.review.preflight import Prepared, prepare, probe_all
from manyeyes.review.publish import publish, publish_html, published_result
from manyeyes.review.resumable import SavedRound
from manyeyes.review.round import Round
from manyeyes.state import setups

_CHECK_OF = {
    "personal_data": "privacy gate",
    "secret": "privacy gate",
    "over_budget": "budget",
    "bad_config": "configuration",
    "bad_input": "input",
}


class CommandResult(NamedTuple):
    result: Result
    exit_code: Exit


async def review(options: Options, read: Callable[[Context], Awaitable[Material]], console: Console) -> CommandResult:
    try:
        context = load_context(options.channels, console)
    except StopError as stop:
        return await recorded(RunLog(new_folder(options.out_folder), console), _raise(stop))
    options = options.with_settings(context.settings)
    record = RunLog(new_folder(options.out_folder), console)
    record.sections["environment"] = context.environment()
    record.check("output folder", True, str(record.folder))

    async def work() -> CommandResult:
        prepared = prepare(context, options, await read(context), record)
        async with open_engine(context, options.max_cost) as engine:
            if options.dry_run:
                return await _dry_run(prepared, engine, record)
            saved = SavedRound(record)
            with saved.held():
                saved.begin(options, prepared.brief, prepared.plan, prepared.lanes)
                return await run_round(prepared, engine, record, saved)

    return await recorded(record, work(), context)


async def run_round(prepared: Prepared, engine: Engine, record: RunLog, saved: SavedRound) -> CommandResult:
    """Runs a prepared round. Being cancelled is one of its endings."""
    round_ = Round(prepared, record, saved)
    state: RoundState = "finished"
    record.console.say()
    try:
        await round_.run(engine)
    except asyncio.CancelledError:
        state = "interrupted"
    result = round_.finish(state)
    saved.finish(complete=state == "finished" and all(lane.ok for lane in prepared.lanes) and not record.lost_writes)
    record.console.say()
    for line in summary_lines(result):
        (record.console.show if line.private else record.console.say)(line.text, line.style)
    code = exit_code(result, prepared.options.fail_on)
    return CommandResult(result, Exit.INCONCLUSIVE if record.lost_writes and code < Exit.USAGE else code)


async def recorded(record: RunLog, work: Awaitable[CommandResult], context: Context | None = None) -> CommandResult:
    try:
        return await work
    except StopError as stop:
        for problem in stop.problems:
            record.check(_CHECK_OF.get(problem.code, "keys and programs"), False, problem.detail)
        return _cut_short(record, "refused", stop.exit_code, *stop.problems)
    except (KeyboardInterrupt, asyncio.CancelledError):
        return _cut_short(
            record, "interrupted", Exit.INTERRUPTED, Problem("cancelled", "interrupted", fix="Run it again.")
        )
    except Exception as error:
        ending = _cut_short(record, "crashed", Exit.CRASH, record.crashed(error))
        record.console.say(f"The traceback is in {record.folder / 'diagnostics.json'}")
        return ending
    finally:
        record.close()
        if context:
            good = record.sections["state"] == "finished" and not record.problems
            with contextlib.suppress(OSError):  # only `diagnose --compare` misses it
                setups.remember(record.folder.name, record.sections, context.present_keys(), good=good)


async def _dry_run(prepared: Prepared, engine: Engine, record: RunLog) -> CommandResult:
    await probe_all(engine, prepared.plan, record)
    record.note_versions(engine.probes.versions)
    tasks = {id(lane.task): lane.task.text for lane in prepared.lanes}
    copy = SavedRound(record).keep_prompt("\n\n\f\n".join(tasks.values()))
    record.console.say(
        "\nDry run: nothing was sent." + (f" The exact text that would be is in {copy}" if copy else ""), "bold"
    )
    estimate = CostEstimate(likely_usd=prepared.estimate.likely, ceiling_usd=prepared.estimate.ceiling)
    if None in prepared.estimate.by_channel.values():
        estimate = CostEstimate(likely_usd=None, ceiling_usd=None)
    empty = empty_result(record.folder, "dry_run", record.problems)
    result = replace(
        empty,
        reviews=replace(empty.reviews, seated=len(prepared.plan.seats)),
        plan=msgspec.convert(record.sections["plan"], tuple[PlannedChannel, ...]),
        estimate=estimate,
    )
    return CommandResult(_publish(record, result), Exit.DONE)


def _cut_short(record: RunLog, state: RoundState, code: Exit, *problems: Problem) -> CommandResult:
    record.add(*problems)
    record.console.fatal(*problems)
    result = empty_result(record.folder, state, record.problems)
    earlier = record.folder / "result.json"
    if earlier.exists() and state == "refused":  # a resume that was refused changes nothing
        return CommandResult(result, code)
    if earlier.exists() and state == "interrupted":  # before a resume's first call, or after the last: answers stand
        return CommandResult(published_result(record.folder) or result, code)
    return CommandResult(_publish(record, result), code)


def _publish(record: RunLog, result: Result) -> Result:
    result = publish(record, result)
    publish_html(record, result, None, {})
    return result


async def _raise(stop: StopError) -> CommandResult:
    raise stop
