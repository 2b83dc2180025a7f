"""One role's turn: its task for each route, and the events that record it."""

from dataclasses import replace

from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.outcome import Outcome, total_cost
from manyeyes.core.problems import Problem
from manyeyes.engine.acceptance import other_model
from manyeyes.engine.assignment import Assignment, LiveCall, Watcher
from manyeyes.engine.task import EditFolder, Expect, Task
from manyeyes.pipeline.roles.prompts import make_prompt
from manyeyes.pipeline.roles.role_choice import edits_in_place
from manyeyes.pipeline.task_run import TaskRun
from manyeyes.pipeline.tasks.kinds import contract_score, missing_sections, type_of

INSIDE_TASK = "MANYEYES_TASK"  # set for an implementer, so that what it queues is known as a follow-up


async def ask(run: TaskRun, role: str) -> Json:
    """The step, whether or not it succeeded."""

    async def task_for(channel: Channel) -> Task:
        if run.sandbox:
            await run.restore_copy()  # the route before this one may have left half a change
        prompt = make_prompt(run.entry, role, channel, run.folder, run.names, run.gate)
        if role != "implement":
            return Task(prompt, Expect("prose"))
        if not edits_in_place(channel):
            return Task(prompt, Expect("edits"))
        return Task(prompt, Expect("edits"), workplace=EditFolder(run.folder, {INSIDE_TASK: run.entry.id}))

    asked = await run.engine.ask(run.cast[role], task_for, _RoleLog(run, role))
    outcome = asked.outcome
    channel = outcome.channel
    for warning in outcome.warnings:
        run.console.say(f"  Note: {channel.name}: {warning}")

    step = {
        "phase": role,
        "ok": True,
        "channel": channel.name,
        "model": outcome.model or None,
        "text": outcome.text,
        "seconds": round(outcome.seconds, 2),
        "cost_usd": total_cost([tried.cost_usd for tried in asked.outcomes]),
    }
    if role == "implement":
        step["in_place"] = edits_in_place(channel)
    if outcome.problem:
        return failed(step, outcome.problem)
    return step


def failed(step: Json, problem: Problem) -> Json:
    if problem.advised_flag:
        problem = replace(problem, fix="Try again later, or give the role to another channel.")
    step |= {"ok": False, "problem": problem.as_json()}
    return step


class _RoleLog(Watcher):
    """Tells the user and the event log of each call."""

    def __init__(self, run: TaskRun, role: str) -> None:
        self._run = run
        self._role = role
        self._task_type = type_of(run.entry, role)

    def started(self, call: LiveCall) -> None:
        channel = call.channel
        task_type = self._task_type
        usual = self._run.context.registry.channels[channel.name].model
        self._log(
            "variant_selection", channel, type=task_type, vendor=channel.vendor, model=channel.model, default=usual
        )
        self._log("dispatch", channel, type=task_type, model=channel.model)
        self._run.console.say(f"  {self._role}: asking {channel.name}")

    def ended(self, assignment: Assignment, call: LiveCall, outcome: Outcome) -> None:
        channel = outcome.channel
        self._log("response", channel, characters=len(outcome.text), **outcome.as_json())

        differs = None
        if channel.model and outcome.model:
            differs = other_model(channel.model, outcome.model)
        requested = channel.model or "unknown"
        self._log("identity", channel, requested=requested, served=outcome.model or "unknown", differs=differs)

        if outcome.ok:
            score = contract_score(self._task_type, outcome.text)
            missing = missing_sections(self._task_type, outcome.text)
            self._log("contract", channel, type=self._task_type, score=score, missing=missing)

    def failed(self, outcome: Outcome, why: str, standby: Channel | None) -> None:
        if standby:
            self._run.console.say(
                f"  {self._role}: {outcome.channel.name}: {why}; falling back to {standby.marked_name}"
            )

    def _log(self, kind: str, channel: Channel, /, **facts: object) -> None:
        self._run.log(kind, phase=self._role, channel=channel.name, **facts)
