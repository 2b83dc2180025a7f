"""One role's call, down its chain of fallbacks, with the events that record it."""

from dataclasses import replace

from manyeyes.core.answer import MARKER, split_marker
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.outcome import Outcome, total_cost
from manyeyes.core.problems import Problem
from manyeyes.engine import policy
from manyeyes.engine.call import Call
from manyeyes.engine.task import Task, Workplace
from manyeyes.engine.weighing.echo import after_prompt
from manyeyes.engine.weighing.verdict import other_model
from manyeyes.pipeline.job import Job
from manyeyes.pipeline.roles.casting import edits_in_place
from manyeyes.pipeline.roles.prompts import make_prompt
from manyeyes.pipeline.tasks.kinds import contract_score, missing_sections, type_of
from manyeyes.state import quota

INSIDE_TASK = "MANYEYES_TASK"  # set for an implementer, so that what it queues is known as a follow-up


async def ask(job: Job, role: str) -> Json:
    """The step, whether or not it succeeded."""
    routes, costs = list(job.cast[role].routes), list[float | None]()
    while True:
        channel = routes.pop(0)
        outcome = await _call(job, role, channel, has_standby=bool(routes))
        costs.append(outcome.cost_usd)
        if learned := quota.learn(outcome):
            job.console.say(learned)
        if not outcome.problem or not routes or not policy.after_failure(outcome).falls_back:
            break
        job.console.say(f"  {role}: {channel.name}: {outcome.problem.code}; falling back to {routes[0].marked_name}")
    for warning in outcome.warnings:
        job.console.say(f"  Note: {channel.name}: {warning}")
    step = {"phase": role, "ok": True, "channel": channel.name, "model": outcome.model or None, "text": outcome.text}
    step |= {"seconds": round(outcome.seconds, 2), "cost_usd": total_cost(costs)}
    if role == "implement":
        step["in_place"] = edits_in_place(channel)
    return failed(step, outcome.problem) if outcome.problem else step


def failed(step: Json, problem: Problem) -> Json:
    if "--only" in problem.suggested_fix or "--skip" in problem.suggested_fix:  # advice for a round
        problem = replace(problem, fix="Try again later, or give the role to another channel.")
    step |= {"ok": False, "problem": problem.as_json()}
    return step


async def _call(job: Job, role: str, channel: Channel, *, has_standby: bool) -> Outcome:
    task_type, who = type_of(job.entry, role), {"phase": role, "channel": channel.name}
    if job.sandbox:
        await job.restore_copy()
    prompt = make_prompt(job.entry, role, channel, job.folder, job.names, job.gate)
    # An API's edits get a workplace too: a whole file repeats the prompt, and must not be judged an echo.
    place = Workplace(job.folder, {INSIDE_TASK: job.entry.id}) if role == "implement" else None
    usual = job.context.registry.channels[channel.name].model
    job.log("variant_selection", **who, type=task_type, vendor=channel.vendor, model=channel.model, default=usual)
    job.log("dispatch", **who, type=task_type, model=channel.model)
    job.console.say(f"  {role}: asking {channel.name}")
    call = Call(job.engine, channel, Task(prompt, review=False, workplace=place), has_standby=has_standby)
    outcome = await call.run()
    if outcome.ok and not (place and edits_in_place(channel)):
        outcome = _whole(outcome, call)
    job.log("response", **who, characters=len(outcome.text), **outcome.as_json())
    differs = other_model(channel.model, outcome.model) if outcome.model and channel.model else None
    job.log("identity", **who, requested=channel.model or "unknown", served=outcome.model or "unknown", differs=differs)
    if outcome.ok:
        missing = missing_sections(task_type, outcome.text)
        job.log("contract", **who, type=task_type, score=contract_score(task_type, outcome.text), missing=missing)
    return outcome


def _whole(outcome: Outcome, call: Call) -> Outcome:
    name = outcome.channel.name
    if not split_marker(call.reply.text.replace("\r\n", "\n"), MARKER)[1]:
        return replace(outcome, problem=Problem("truncated", "the answer lacks the end marker", name))
    if call.task.workplace and after_prompt(call.reply.text, call.task.text) is not None:
        return replace(outcome, problem=Problem("echo", "the answer repeats the prompt", name))
    return replace(outcome, text=split_marker(outcome.text, MARKER)[0])
