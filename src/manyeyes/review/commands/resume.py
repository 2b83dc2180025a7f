"""`resume`: the same material again, to those reviewers only that gave no valid review."""

import contextlib
from dataclasses import replace
from pathlib import Path

from manyeyes.channels.plan import Plan, Seat, make_plan
from manyeyes.channels.settings import load_settings
from manyeyes.core.lookup import Json
from manyeyes.core.places import rounds_folder
from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.engine.assignment import Assignment
from manyeyes.engine.context import Context, load_context
from manyeyes.engine.engine import open_engine
from manyeyes.record.console import Console
from manyeyes.record.folder import RUN_ID, runs_in
from manyeyes.record.run_log import RunLog
from manyeyes.report.shared.wording import headline
from manyeyes.review.commands.review import CommandResult, recorded, run_round
from manyeyes.review.conclude import exit_code
from manyeyes.review.options import Options
from manyeyes.review.preflight import Prepared, announce
from manyeyes.review.prompts.builder import PromptBuilder
from manyeyes.review.publish import published_result
from manyeyes.review.resumable import SavedRound, load_channel, load_options, load_outcomes, load_sent
from manyeyes.state.locks import BusyError, exclusive
from manyeyes.state.store import Store


async def resume(name: str | None, given: Options, console: Console) -> CommandResult:
    """Of `given`, only the registry, the folder to look in, the budget, the timeout and --set are used."""
    private = _find(name, given)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(exclusive(private / "lock"))
            state, sent = Store(private / "round.json").read(), load_sent(private)
        except BusyError:
            running = Problem("bad_input", f"round {private.name} is still running", fix="Wait for it.")
            raise StopError(Exit.REFUSED, running) from None
        except OSError as error:
            raise bad_input(f"round {private.name} cannot be read: {error}", "Run the review again.") from None
        options = _options(load_options(state["options"]), given)
        given_folder = Path(name) if name and Path(name).name == private.name and Path(name).is_dir() else None
        folder = given_folder or _near(Path(state["folder"]))
        if sent is None:
            return _already_complete(folder, options, console)
        context = load_context(options.channels, console)
        record = RunLog(folder, console)
        record.sections["environment"] = context.environment()

        async def work() -> CommandResult:
            console.say(f"Resuming the review of {sent[0].name or 'a question'} in {folder}")
            brief = PromptBuilder(*sent, options, context.gate(options.policy))
            lanes = _lanes(private, state, brief)
            plan = _replan(context, options, state, lanes)
            prepared = announce(context, options, brief, plan, lanes, record)
            async with open_engine(context, options.max_cost) as engine:
                return await run_round(prepared, engine, record, SavedRound(record))

        return await recorded(record, work(), context)


def _find(name: str | None, given: Options) -> Path:
    if name and RUN_ID.fullmatch(Path(name).name):
        runs = [Path(name)]
    else:
        runs = runs_in(Path(name) if name else given.with_settings(load_settings()).out_folder)
    for run in reversed(runs):  # dry and refused runs have nothing to resume
        if (rounds_folder() / run.name / "round.json").exists():
            return rounds_folder() / run.name
    fix = "Give a round's folder. A round can be resumed only from the home folder that started it."
    raise bad_input(f"there is no round to resume in {name or given.out_folder}", fix)


def _options(options: Options, given: Options) -> Options:
    selection = replace(
        options.selection,
        timeout=given.selection.timeout or options.selection.timeout,
        models=(*options.selection.models, *given.selection.models),
    )
    max_cost = options.max_cost if given.max_cost is None else given.max_cost
    return replace(
        options,
        selection=selection,
        channels=given.channels or options.channels,
        max_cost=max_cost,
        quorum=None,
        min_reviews=options.min_reviews or (1 if options.quorum == 1 else None),
    )


def can_carry_on(run: str) -> bool:
    return all((rounds_folder() / run / name).exists() for name in ("round.json", "sent/material.json"))


def carry_on(context: Context, options: Options, plan: Plan, record: RunLog) -> Prepared:
    """An unfinished round under today's plan: valid reviews stand, and the plan's other seats are called."""
    private = rounds_folder() / record.folder.name
    if (sent := load_sent(private)) is None:
        raise bad_input(f"the material of round {private.name} is gone")
    brief = PromptBuilder(*sent, options, context.gate(options.policy))
    earlier = _lanes(private, Store(private / "round.json").read(), brief)
    unfinished = {lane.name for lane in earlier if not lane.ok}
    kept = [lane for lane in earlier if lane.name not in unfinished]
    served = {name for lane in kept for name in (lane.name, lane.outcomes[-1].channel.name)}
    seats = [seat for seat in plan.seats if not served & _names_of(seat)]
    fresh = _with_outcomes(private, [lane for seat in seats for lane in brief.lanes(seat, brief.room(seat))])
    return announce(context, options, brief, replace(plan, seats=tuple(seats)), kept + fresh, record)


def _names_of(seat: Seat) -> set[str]:
    return {(seat.instead_of or seat).channel.name, *(route.name for route in seat.routes)}


def _lanes(private: Path, state: Json, brief: PromptBuilder) -> list[Assignment]:
    seats = [(Seat(load_channel(seat["channel"])), seat["room"]) for seat in state["seats"]]
    return _with_outcomes(private, [lane for seat, room in seats for lane in brief.lanes(seat, room)])


def _with_outcomes(private: Path, lanes: list[Assignment]) -> list[Assignment]:
    by_key = {(lane.name, lane.room, lane.task.part[0]): lane for lane in lanes}
    for key, outcome in load_outcomes(private):
        if key in by_key:
            by_key[key].outcomes.append(outcome)
    return lanes


def _replan(context: Context, options: Options, state: Json, lanes: list[Assignment]) -> Plan:
    """Gives each unfinished lane its seat on today's machine."""
    pending = tuple(
        dict.fromkeys(lane.name for lane in lanes if not lane.ok and lane.name in context.registry.channels)
    )
    if not pending:
        return Plan(())
    answered = {lane.outcomes[-1].channel.name for lane in lanes if lane.ok and lane.name not in pending}
    within = tuple(name for name in state["startable"] if name not in answered)
    selection = replace(options.selection, only=pending, also=(), skip=(), route="", within=within)
    plan = make_plan(context.registry, selection.with_settings(context.settings), context.machine)
    seats = {(seat.instead_of or seat).channel.name: seat for seat in plan.seats}
    for lane in lanes:
        lane.seat = seats.get(lane.name, lane.seat)
    return replace(plan, skipped=tuple(skip for skip in plan.skipped if skip.channel.name in pending))


def _already_complete(folder: Path, options: Options, console: Console) -> CommandResult:
    result = published_result(folder)
    if result is None:
        raise bad_input(f"that round was complete, but {folder / 'result.json'} is gone", "Run the review again.")
    console.say(f"{headline(result)}\nNothing to resume: every reviewer has answered. Report: {folder / 'report.md'}")
    return CommandResult(result, exit_code(result, options.fail_on))


def _near(folder: Path) -> Path:
    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
