"""Runs the approved steps of a prune pass one at a time, each against the harness as it then stands."""

from dataclasses import replace

from manyeyes.core.wording import dollars
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.trials import journal
from manyeyes.trials.decisions import moves
from manyeyes.trials.decisions.measuring import measure
from manyeyes.trials.decisions.outcomes import record_outcome
from manyeyes.trials.decisions.standing import Standing, candidate_names, standing_of
from manyeyes.trials.items.harness import items_of, live_item, read_candidate, read_harness
from manyeyes.trials.prune.prune_pass import OPEN, PrunePass, PruneStep, in_words, open_pass, save_pass
from manyeyes.trials.store import TrialStore, refused
from manyeyes.trials.sweep.design import SweepOptions, choose_agent
from manyeyes.trials.tasks.task import task_folders


async def run_pass(store: TrialStore, context: Context, engine: Engine, request: SweepOptions) -> PrunePass:
    plan = open_pass(store)
    approved = [step for step in plan.steps if step.state == "approved"]
    if not approved:
        fix = "See `manyeyes trial prune status`, then run `manyeyes trial prune approve`."
        raise refused("nothing in the prune plan is approved and waiting", fix)
    request = _as_approved(store, context, plan, request)
    money = engine.ledger.limit
    if (likely := plan.estimate("approved", "done")["cost_usd"] or 0) > money:
        raise refused(
            f"the pass's likely cost ({dollars(likely)}) is over --max-cost {money:g}", "Raise it.", "over_budget"
        )
    if request.dry_run:
        return plan
    context.console.say("\n".join(line for line in plan.lines() if not line.startswith("Next")))
    for step in approved:
        by_others = plan.spent["cost_usd"] - step.spent["cost_usd"]
        try:
            await _decide(store, context, engine, plan, step, request, money - by_others)
        finally:
            save_pass(store, plan)
        if step.state == "approved":
            return plan
    if not any(step.state in OPEN for step in plan.steps):
        _finish(store, plan)
    return plan


def _as_approved(store: TrialStore, context: Context, plan: PrunePass, request: SweepOptions) -> SweepOptions:
    given = request.selection
    selection = replace(given, only=given.only or (plan.channel,), models=given.models or tuple(plan.models))
    agent = choose_agent(store, context, selection)
    if (agent.name, agent.model, agent.paid) != (plan.channel, plan.model, plan.billing == "paid"):
        detail = f"the plan was approved for {plan.channel} ({plan.model or 'unpinned'}, {plan.billing}) alone"
        raise refused(detail, "Run `manyeyes trial prune plan` again.")
    return replace(request, selection=selection, max_rollouts=plan.max_rollouts)


async def _decide(
    store: TrialStore,
    context: Context,
    engine: Engine,
    plan: PrunePass,
    step: PruneStep,
    request: SweepOptions,
    money: float,
) -> None:
    """The step stays approved if its sweep cannot be scored."""
    tasks = [folder.name for folder in task_folders(store) if folder.name in step.tasks]
    if not tasks or _has_changed(store, step):
        step.state, step.why = "skipped", "it has changed since the plan" if tasks else "its tasks are gone"
        return
    item = read_candidate(store, step.name) if step.swap else live_item(read_harness(store), step.name)
    judged = {name for entry in journal.entries(store) for name in entry.words("sweeps")}

    def look() -> Standing:
        own = standing_of(store, item, live=not step.swap).today(store).where(lambda s: s["sweep"] not in judged)
        return own.where(
            lambda s: s["phase"] != "screen" and (s["replaces"], s["model"]) == (step.replaces, plan.model)
        )

    first = replace(request, candidate=step.name if step.swap else None, replaces=step.replaces, tasks=tasks)
    try:
        standing = await measure(store, context, engine, first, look, money)
    finally:
        step.spent = look().spent
    if standing.due(store):
        context.console.say("The pass stops here; `manyeyes trial prune run` goes on with it.", "bold")
        return
    if standing.verdict == "ACCEPT":
        context.console.say("\n".join(map(str, moves.carry_out(store, standing))), "bold")
    else:
        record_outcome(store, standing.verdict, standing)
    step.state, step.verdict = "done", standing.verdict
    step.why = "kept" if step.verdict != "ACCEPT" else "swapped" if step.swap and not standing.went_unused else "buried"


def _has_changed(store: TrialStore, step: PruneStep) -> bool:
    now = {item.main: item.hash for item in items_of(read_harness(store))}
    if step.swap and step.name in candidate_names(store):
        now["candidate"] = read_candidate(store, step.name).hash
    return not step.hashes.items() <= now.items()


def _finish(store: TrialStore, plan: PrunePass) -> None:
    plan.ended = "finished"
    facts = {
        "scope": plan.scope,
        "items": ", ".join(f"{step.name} {step.verdict or step.state}" for step in plan.steps),
        "model": plan.model or "unpinned",
        "estimate": in_words(plan.estimate("done")),
        "cost": in_words(plan.spent),
    }
    journal.record(store, "PRUNED", "", facts)
    save_pass(store, plan)
