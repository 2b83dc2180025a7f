"""One sweep after another until a change has its verdict, all within one --max-cost."""

from collections.abc import Callable
from dataclasses import replace

from manyeyes.core.channel import Channel
from manyeyes.core.wording import count, dollars, duration
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.trials.decisions.standing import Standing
from manyeyes.trials.scoring.explain import explain
from manyeyes.trials.store import TrialStore, refused
from manyeyes.trials.sweep.design import SweepOptions
from manyeyes.trials.sweep.forecast import RolloutForecast
from manyeyes.trials.sweep.run import run_sweep
from manyeyes.trials.tasks.task import task_folders


async def measure(
    store: TrialStore, context: Context, engine: Engine, first: SweepOptions, look: Callable[[], Standing], money: float
) -> Standing:
    """`money` covers the sweeps that are already on file too. No phase is run twice in one go."""
    tried, standing = set(), look()
    while (phase := standing.due(store, first.phase)) and phase not in tried:
        tried.add(phase)
        request = _request(store, first, phase, standing)
        left = round(money - standing.cost_usd, 6)
        context.console.say()
        await run_sweep(store, context, engine.capped(left), request)
        standing = look()
        if standing.verdict in ("CONFIRM", "RECHECK"):
            context.console.say(f"{standing.verdict}: {' '.join(standing.score.reasons)}", "bold")
    if not standing.sweeps:
        raise refused(f"{standing.item.name} or the harness was edited while it was measured", "Run this again.")
    context.console.say()
    for line, style in explain(standing.score):
        if not line.startswith("Next") or standing.verdict in ("RERUN", "INCONCLUSIVE"):
            context.console.say(line, style)
    return standing


def _request(store: TrialStore, first: SweepOptions, phase: str, standing: Standing) -> SweepOptions:
    last, known = standing.sweeps[-1] if standing.sweeps else None, {each.name for each in task_folders(store)}
    if last and last.status != "done" and last.start["phase"] == phase and known.issuperset(last.start["tasks"]):
        return replace(first, phase=phase, tasks=last.start["tasks"], theme_tasks=last.start["theme_tasks"])
    if phase == first.phase:
        return first
    return replace(first, phase=phase, tasks=standing.score.recheck_tasks if phase == "recheck" else ())


def rollouts_left(standing: Standing, phase: str, whole: int) -> int:
    """Less those of a sweep that will be resumed."""
    last = standing.sweeps[-1] if standing.sweeps else None
    if last and last.status != "done" and last.start["phase"] == phase:
        return int(last.start["jobs"] - sum(row["valid"] for row in last.rows))
    return whole


def likely_usd(usual: RolloutForecast, rollouts: int) -> float | None:
    return None if usual.cost_usd is None else usual.cost_usd * rollouts


def estimate(usual: RolloutForecast, rollouts: int, channel: Channel) -> list[str]:
    """Cells of a plan's row. The time is the agent's, summed over the workers."""
    money = f"PAID, about {dollars(likely_usd(usual, rollouts))}" if channel.paid else channel.billing
    time, tokens = duration(usual.seconds * rollouts), f"{usual.tokens * rollouts:,.0f} tokens"
    return [count(rollouts, "rollout"), time, tokens, money]
