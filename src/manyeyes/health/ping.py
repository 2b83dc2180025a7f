"""`doctor --ping`: a tiny prompt to each channel that a round could start."""

import asyncio
from dataclasses import replace

from manyeyes.channels.cost import fit_budget, refuse_over_budget
from manyeyes.channels.plan import Plan, Seat, make_plan
from manyeyes.channels.selection import Selection
from manyeyes.core.answer import MARKER
from manyeyes.core.channel import Channel
from manyeyes.core.outcome import Outcome
from manyeyes.core.problems import Problem
from manyeyes.core.wording import count, dollars, duration, some_of
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.engine.task import QUICK_ANSWER, Task

PING_TOKENS = 1_000
PING_SECONDS = 180


async def ping(context: Context, engine: Engine, selection: Selection) -> tuple[list[tuple[str, ...]], list[Problem]]:
    chosen = selection.panel or selection.only or selection.route
    selections = [selection] if chosen else [selection, replace(selection, panel="standard")]
    channels: dict[str, Channel] = {}
    for each in selections:
        channels |= make_plan(context.registry, each, context.machine).startable
    if not channels:
        return [], [Problem("no_channel", "there is no channel to ping")]
    prompt = context.gate().clear("This is a connection test.", f"Reply with the word OK, then a line {MARKER}")
    task = Task(prompt, QUICK_ANSWER)
    timeout = selection.timeout or PING_SECONDS
    seats = (
        Seat(replace(c, effort="", max_tokens=min(c.max_tokens, PING_TOKENS), timeout=timeout))
        for c in channels.values()
    )
    plan, estimate = fit_budget(Plan(tuple(seats)), {name: [task.tokens] for name in channels}, engine.ledger.limit)
    paid = [name for name, channel in channels.items() if channel.paid]
    ceiling = dollars(None if None in estimate.by_channel.values() else estimate.ceiling)
    price = f"; PAID: {some_of(paid, 20)}, at most {ceiling}" if paid else ""
    context.console.say(f"Pinging {count(len(channels), 'channel')}{price}")
    refuse_over_budget(plan, estimate)
    pings = await asyncio.gather(*(engine.ask(seat, task) for seat in plan.seats))
    outcomes = [asked.outcome for asked in pings]
    rows: list[tuple[str, ...]] = [
        (each.channel.name, "pass" if _alive(each) else "FAIL", duration(each.seconds), each.model) for each in outcomes
    ]
    return rows, [each.problem for each in outcomes if each.problem and not _alive(each)]


def _alive(outcome: Outcome) -> bool:
    """A model that ran into the tiny cap, or left the marker out, has answered all the same."""
    answered = bool(outcome.text.strip() or outcome.output_tokens)
    return outcome.problem is None or (outcome.problem.code == "truncated" and answered)
