"""`doctor --ping`: a tiny prompt to each channel that a round could start."""

import asyncio
from dataclasses import replace

from manyeyes.channels.cost import Estimate, fit_budget, refuse_over_budget
from manyeyes.channels.plan import Plan, Seat, make_plan
from manyeyes.channels.selection import Selection
from manyeyes.core.channel import Channel
from manyeyes.core.marker import MARKER
from manyeyes.core.outcome import Outcome
from manyeyes.core.problems import Problem
from manyeyes.core.wording import count, dollars, duration, some_of
from manyeyes.engine.engine import Engine
from manyeyes.engine.runtime import Runtime
from manyeyes.engine.task import QUICK_ANSWER, Task
from manyeyes.health.doctor_report import DoctorSection

PING_TOKENS = 1_000
PING_SECONDS = 180
_MOST_NAMED = 20


async def ping(runtime: Runtime, engine: Engine, selection: Selection) -> DoctorSection:
    channels = _channels_to_ping(runtime, selection)
    if not channels:
        return DoctorSection(problems=[Problem("no_channel", "there is no channel to ping")])

    prompt = runtime.gate().clear("This is a connection test.", f"Reply with the word OK, then a line {MARKER}")
    task = Task(prompt, QUICK_ANSWER)
    timeout = selection.timeout or PING_SECONDS
    seats = [_cheap_seat(channel, timeout) for channel in channels.values()]
    prompt_tokens = {name: [task.tokens] for name in channels}
    plan, estimate = fit_budget(Plan(tuple(seats)), prompt_tokens, engine.ledger.limit)
    runtime.console.say(_announcement(channels, estimate))
    refuse_over_budget(plan, estimate)

    calls = [engine.ask(seat, task) for seat in plan.seats]
    rows = []
    problems = []
    for asked in await asyncio.gather(*calls):
        outcome = asked.outcome
        verdict = "pass"
        if outcome.problem and not _answered_anyway(outcome, outcome.problem):
            verdict = "FAIL"
            problems.append(outcome.problem)
        rows.append((outcome.channel.name, verdict, duration(outcome.seconds), outcome.model))
    return DoctorSection(rows, problems)


def _channels_to_ping(runtime: Runtime, selection: Selection) -> dict[str, Channel]:
    """Those that the user chose, or else those of the default and the standard panel."""
    selections = [selection]
    if not (selection.panel or selection.only or selection.route):
        selections.append(replace(selection, panel="standard"))

    channels: dict[str, Channel] = {}
    for wanted in selections:
        plan = make_plan(runtime.registry, wanted, runtime.machine)
        channels.update(plan.startable)
    return channels


def _cheap_seat(channel: Channel, timeout: float) -> Seat:
    """A seat with a tiny output cap, and without a fallback."""
    max_tokens = min(channel.max_tokens, PING_TOKENS)
    return Seat(replace(channel, effort="", max_tokens=max_tokens, timeout=timeout))


def _announcement(channels: dict[str, Channel], estimate: Estimate) -> str:
    text = f"Pinging {count(len(channels), 'channel')}"
    paid = [name for name, channel in channels.items() if channel.paid]
    if not paid:
        return text

    ceiling = None
    if None not in estimate.by_channel.values():
        ceiling = estimate.ceiling
    return f"{text}; PAID: {some_of(paid, _MOST_NAMED)}, at most {dollars(ceiling)}"


def _answered_anyway(outcome: Outcome, problem: Problem) -> bool:
    """A model that ran into the tiny cap, or left the marker out, has answered all the same."""
    if problem.code != "truncated":
        return False
    return bool(outcome.text.strip() or outcome.output_tokens)
