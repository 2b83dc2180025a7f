"""A prune pass as the commands show it."""

from manyeyes.core.wording import columns, count, dollars, duration
from manyeyes.trials.prune.prune_pass import PrunePass, PruneStep
from manyeyes.trials.results import RolloutTotals


def pass_in_words(prune_pass: PrunePass, *, with_next_steps: bool = True) -> str:
    heading = f"Prune pass ({prune_pass.scope}) with {prune_pass.channel} {prune_pass.model}".rstrip()
    lines = [f"{heading}: {prune_pass.state}"]

    table = [("ITEM", "TASKS", "ROLLOUTS", "STATE", "")]
    for step in prune_pass.steps:
        table.append(_row(step))
    lines += columns(table)

    billing = prune_pass.billing
    if billing == "paid":
        billing = "PAID"
    totals = [("Estimate", f"{totals_in_words(prune_pass.whole_estimate)} ({billing})")]
    if prune_pass.spent.rollouts:
        totals.append(("Spent", totals_in_words(prune_pass.spent)))
    lines += columns(totals, indent="")

    if with_next_steps and not prune_pass.ended:
        lines += _next_steps(prune_pass)
    return "\n".join(lines)


def totals_in_words(totals: RolloutTotals) -> str:
    rollouts = count(totals.rollouts, "rollout")
    agent_time = duration(totals.seconds)
    cost = dollars(totals.cost_usd)
    return f"{rollouts}, {agent_time}, {totals.tokens:,.0f} tokens, {cost}"


def _row(step: PruneStep) -> tuple[str, str, str, str, str]:
    name = step.name
    if step.swap:
        name += " for " + ", ".join(step.replaces)
    tasks = len(step.tasks)
    state = step.verdict or step.state
    return name, str(tasks), str(step.rollouts), state, step.why


def _next_steps(prune_pass: PrunePass) -> list[str]:
    commands = []
    if prune_pass.steps_in("approved"):
        commands.append("run")
    for step in prune_pass.steps_in("planned"):
        command = f"approve {step.name}" if step.swap else "approve"
        if command not in commands:
            commands.append(command)

    if not commands:
        return ["There is nothing to measure."]
    return [f"Next: manyeyes trial prune {command}" for command in commands]
