"""Who reviews in a hunt. A lane that fails its preflight stays in the tally, so that it reads 3/3 and never 0/0."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from manyeyes.channels.plan import Plan, Seat, Skip, make_plan
from manyeyes.channels.selection import Selection
from manyeyes.core.channel import Channel
from manyeyes.core.problems import Problem
from manyeyes.engine.engine import Engine
from manyeyes.engine.runtime import Runtime
from manyeyes.hunt.result import HuntLane
from manyeyes.hunt.rows import OK

DEFAULT_LANES = 3
LANE_SECONDS = 600


class LaneChoice(NamedTuple):
    plan: Plan  # it seats only the lanes that can start
    lanes: list[HuntLane]
    problems: list[Problem]


async def choose_lanes(
    runtime: Runtime, engine: Engine, selection: Selection, most: int | None, last_time: Sequence[str]
) -> LaneChoice:
    selection = replace(selection, timeout=selection.timeout or LANE_SECONDS)
    plan = make_plan(runtime.registry, selection, runtime.machine)
    if not most:
        names_its_channels = selection.only or selection.route
        most = len(plan.seats) if names_its_channels else DEFAULT_LANES
    seats = _most_varied(plan.seats, most)
    checks = [_preflight(engine, seat) for seat in seats]
    seat_problems = await asyncio.gather(*checks)

    ready = []
    checked = []
    for seat, problem in zip(seats, seat_problems, strict=True):
        checked.append((seat.channel, problem))
        if not problem:
            ready.append(seat)
    for skip in _missing(plan, seats, last_time, most):
        checked.append((skip.channel, skip.barrier.problem))

    lanes = []
    problems = []
    for channel, problem in checked:
        lanes.append(_lane(runtime, engine, channel, problem))
        if problem:
            problems.append(problem)
    if not lanes:
        problems.append(Problem("no_channel", "no channel is selected"))
    return LaneChoice(replace(plan, seats=tuple(ready), problems=()), lanes, problems)


def _most_varied(seats: Sequence[Seat], most: int) -> list[Seat]:
    """Every vendor's first seat is taken before any vendor's second. They keep the plan's order."""
    seen: Counter[str] = Counter()
    ranks = []
    for position, seat in enumerate(seats):
        vendor = seat.channel.vendor
        ranks.append((seen[vendor], position))
        seen[vendor] += 1
    taken = sorted(ranks)[:most]
    positions = sorted(position for _, position in taken)
    return [seats[position] for position in positions]


def _missing(plan: Plan, seats: Sequence[Seat], last_time: Sequence[str], most: int) -> list[Skip]:
    """A scheduler's bare PATH hides programs that were there last time. That is a failure, not a smaller panel."""
    replaced = {seat.instead_of.channel.name for seat in seats if seat.instead_of}
    absent = []
    for skip in plan.skipped:
        if skip.wanted and skip.barrier.problem and skip.channel.name not in replaced:
            absent.append(skip)

    expected = {problem.channel for problem in plan.problems}
    expected.update(last_time)
    missing = [skip for skip in absent if skip.channel.name in expected]
    if missing or seats:
        return missing
    return absent[: most or DEFAULT_LANES]  # with no lane at all, the first few say what is lacking


async def _preflight(engine: Engine, seat: Seat) -> Problem | None:
    """None if any of the seat's routes can start."""
    faults = []
    for route in seat.routes:
        probe = await engine.probes.probe(route)
        fault = probe.fault or probe.doubt
        if fault:
            faults.append(fault)
    if len(faults) < len(seat.routes):
        return None
    return faults[0].problem(seat.channel.name)


def _lane(runtime: Runtime, engine: Engine, channel: Channel, problem: Problem | None) -> HuntLane:
    return HuntLane(
        channel=channel.name,
        model=channel.model_label,
        vendor=channel.vendor,
        binary=None if channel.provider else runtime.machine.program(channel),
        version=engine.probes.versions.get(channel.agent),
        preflight=problem.code if problem else OK,
    )
