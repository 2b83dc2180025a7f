"""A sweep's plan, as it is shown before anything is spent."""

from collections.abc import Iterator
from typing import NamedTuple

from manyeyes.channels.describe import price_tag
from manyeyes.core.wording import count, duration
from manyeyes.trials.results import CHANGES
from manyeyes.trials.scoring.power import sweep_advice
from manyeyes.trials.sweep.design import SweepDesign
from manyeyes.trials.sweep.forecast import RolloutForecast


class SweepSize(NamedTuple):
    to_run: int
    already_done: int
    workers: int
    limited_by: str


def plan_lines(design: SweepDesign, size: SweepSize, usual: RolloutForecast) -> Iterator[str]:
    facts, channel, jobs = design.facts, design.channel, size.to_run
    shape = f"{count(len(design.tasks), 'task')} x {facts['k']} x 2 arms"
    shape += f", {size.already_done} already done" if size.already_done else ""
    change = f"{facts['phase']} of {CHANGES[facts['mode']]} {facts['candidate']}"
    yield f"Plan: {change}: {count(jobs, 'rollout')} ({shape})"
    cost = None if usual.cost_usd is None else usual.cost_usd * jobs
    yield f"  {channel.name}  {channel.model_label}  {price_tag(channel.billing, cost)}"
    effort = f"about {duration(usual.seconds * jobs / size.workers)} and {usual.tokens * jobs:,.0f} tokens"
    yield f"  {count(size.workers, 'worker')} (limited by {size.limited_by}); {effort}"
    if channel.paid and channel.command:
        yield "  A command reports no usage, so --max-cost cannot see what it really spends; --max-rollouts limits it."
    elif channel.paid:
        yield "  One rollout cannot be capped; none is started once --max-cost would be passed."
    if not facts["shows_firing"]:
        yield f"  {channel.name} must read .claude/ itself, and cannot show what fired: every task counts as exposed."
    yield from (f"  {line}" for line in sweep_advice(facts))
