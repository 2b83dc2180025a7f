"""What a cycle will do and cost, shown and checked before anything is spent."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from manyeyes.channels.cost import likely_cost
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.wording import columns, dollars
from manyeyes.engine.task import Task
from manyeyes.record.console import Console
from manyeyes.trials.decisions.measuring import estimate, likely_usd, rollouts_left
from manyeyes.trials.decisions.standing import Standing
from manyeyes.trials.store import TrialStore, refused
from manyeyes.trials.sweep.forecast import forecast


class CycleLimits(NamedTuple):
    money: float
    rollouts: int  # of one sweep
    spent: float = 0  # by earlier runs of this cycle


def screen_tasks(theme: Sequence[str], every: Sequence[str], rates: Mapping[str, float]) -> list[str]:
    """Less those known to always pass, unless that leaves none."""
    theme = [task for task in theme if task in every]
    hard = [[task for task in tasks if rates.get(task) != 1] for tasks in (theme, every)]
    return hard[0] or hard[1] or theme or list(every)


def sweeps_ahead(store: TrialStore, standing: Standing | None, screened: int, tasks: int) -> dict[str, int]:
    """The rollouts of each phase. A recheck is not counted until a confirm asks for it."""
    config, due = store.config, standing.due(store) if standing else "screen"
    rechecked = len(standing.score.recheck_tasks) if standing and standing.sweeps else 0
    attempts = {"screen": screened * config.k_screen, "confirm": tasks * config.k_confirm}
    attempts["recheck"] = rechecked * config.k_confirm
    phases = ["screen", "confirm"] if due == "screen" else [due] if due else []
    return {
        phase: rollouts_left(standing, phase, 2 * attempts[phase]) if standing and phase == due else 2 * attempts[phase]
        for phase in phases
    }


def show_plan(
    store: TrialStore,
    console: Console,
    agent: Channel,
    sweeps: Mapping[str, int],
    limits: CycleLimits,
    drafting: tuple[Channel, Task] | None = None,
) -> Json:
    """Raises StopError if the cycle could not be finished within the limits."""
    usual, rows = forecast(store, agent), []
    costs = [likely_usd(usual, sum(sweeps.values()))]
    if drafting:
        drafter, task = drafting
        costs.append(likely_cost(drafter, task.tokens))
        money = f"PAID, about {dollars(costs[-1])}" if drafter.paid else drafter.billing
        rows.append(["draft", drafter.name, drafter.model_label, "1 call", "", f"{task.tokens:,} tokens", money])
    rows += ([phase, agent.name, agent.model_label, *estimate(usual, n, agent)] for phase, n in sweeps.items())
    likely, left = sum(cost or 0 for cost in costs), limits.money - limits.spent
    console.say("\n".join(columns(rows)))
    before = f", of which {dollars(limits.spent)} is spent" if limits.spent else ""
    console.say(f"  --max-cost {limits.money:g} covers the whole cycle{before}. A drop on a task adds a recheck.")
    if (most := max(sweeps.values())) > limits.rollouts:
        detail = f"a sweep of {most} rollouts is over the budget of {limits.rollouts}"
        raise refused(detail, "Raise --max-rollouts.", "over_budget")
    if likely > max(0, left) + 1e-9 or (None in costs and left <= 0):
        total = dollars(None if None in costs and not likely else likely + limits.spent)
        raise refused(
            f"the cycle's likely cost ({total}) is over --max-cost {limits.money:g}", "Raise it.", "over_budget"
        )
    return {
        "drafter": drafting and drafting[0].name,
        "agent": agent.name,
        "rollouts": dict(sweeps),
        "likely_usd": None if None in costs else round(likely, 4),
    }
