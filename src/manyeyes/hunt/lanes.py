"""Who reviews in a hunt. A lane that fails its preflight stays in the tally, so that it reads 3/3 and never 0/0."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from manyeyes.channels.plan import Plan, Seat, Skip, make_plan
from manyeyes.channels.selection import Selection
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine

DEFAULT_LANES = 3
LANE_SECONDS = 600


class ChosenLanes(NamedTuple):
    plan: Plan
    rows: list[Json]
    problems: list[Problem]


async def choose_lanes(
    context: Context, engine: Engine, selection: Selection, most: int | None, last_time: Sequence[str]
) -> ChosenLanes:
    plan = make_plan(context.registry, replace(selection, timeout=selection.timeout or LANE_SECONDS), context.machine)
    most = most or (len(plan.seats) if selection.only or selection.route else DEFAULT_LANES)
    seats = _most_varied(plan.seats, most)
    faults = await asyncio.gather(*(_fault(engine, seat) for seat in seats))
    missing = _missing(plan, seats, last_time, most)
    checked = [(seat.channel, fault) for seat, fault in zip(seats, faults, strict=True)]
    checked += [(skip.channel, skip.barrier.problem) for skip in missing]
    problems = [problem for _, problem in checked if problem]
    if not checked:
        problems.append(Problem("no_channel", "no channel is selected"))
    rows = [_row(context, engine, channel, problem) for channel, problem in checked]
    ready = tuple(seat for seat, fault in zip(seats, faults, strict=True) if not fault)
    return ChosenLanes(replace(plan, seats=ready, problems=()), rows, problems)


def _most_varied(seats: Sequence[Seat], most: int) -> list[Seat]:
    """Every vendor's first seat is taken before any vendor's second. They keep the plan's order."""
    vendors = [seat.channel.vendor for seat in seats]
    by_novelty = sorted(range(len(seats)), key=lambda index: vendors[:index].count(vendors[index]))
    return [seats[index] for index in sorted(by_novelty[:most])]


def _missing(plan: Plan, seats: Sequence[Seat], last_time: Sequence[str], most: int) -> list[Skip]:
    """A scheduler's bare PATH hides programs that were there last time. That is a failure, not a smaller panel."""
    expected = {*last_time, *(problem.channel for problem in plan.problems)}
    replaced = {seat.instead_of.channel.name for seat in seats if seat.instead_of}
    barred = (skip for skip in plan.skipped if skip.wanted and skip.barrier.problem)
    absent = [skip for skip in barred if skip.channel.name not in replaced]
    missed = [skip for skip in absent if skip.channel.name in expected]
    return missed if missed or seats else absent[: most or DEFAULT_LANES]


async def _fault(engine: Engine, seat: Seat) -> Problem | None:
    """None if any of the seat's routes can start."""
    faults = [found.fault or found.doubt for found in [await engine.probes.probe(route) for route in seat.routes]]
    return faults[0].problem(seat.channel.name) if faults[0] and all(faults) else None


def _row(context: Context, engine: Engine, channel: Channel, problem: Problem | None) -> Json:
    return {
        "channel": channel.name,
        "model": channel.model_label,
        "vendor": channel.vendor,
        "binary": None if channel.provider else context.machine.program(channel),
        "version": engine.probes.versions.get(channel.agent),
        "preflight": problem.code if problem else "ok",
    }
