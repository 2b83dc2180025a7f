"""One attempt of the agent at one task. A fault of ours, or of the vendor, makes it invalid, never a failure."""

import asyncio
import re
import time
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from manyeyes.agents.claude import without_outside_mentions
from manyeyes.channels.plan import Seat
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.outcome import Outcome
from manyeyes.core.problems import StopError
from manyeyes.drivers.load import runnable_processes
from manyeyes.engine.engine import Engine
from manyeyes.engine.task import EditFolder, Expect, Task
from manyeyes.privacy.gate import Gate, Policy
from manyeyes.trials.items.harness import Harness, Item, items_of
from manyeyes.trials.store import TrialStore
from manyeyes.trials.sweep.firing import read_firing
from manyeyes.trials.tasks.checkouts import Checkout, checkout
from manyeyes.trials.tasks.task import TrialTask
from manyeyes.trials.tasks.workers import cpus

_UNMEASURED = dict.fromkeys(("reason", "exit_code", "load", "tokens", "cli_version", "fired", "visible"))
_PREFLIGHT, _SERVICES = "Run `manyeyes trial preflight`.", "Start the services that the task needs."
_FAULTS = {
    "broken_state_passes_check": ("its check passes before the agent has done anything", _PREFLIGHT),
    "check_timeout": ("its check ran out of time", "Raise check_timeout in config.yaml, or narrow the check."),
    "precondition_failed": ("its precondition failed", _SERVICES),
    "precondition_timeout": ("its precondition ran out of time", _SERVICES),
    "reset_failed": ("its sandbox could not be made", _PREFLIGHT),
    "snapshot_lost": ("its sandbox could not be checked", "Leave the sandboxes alone while a sweep runs."),
    "timeout_under_load": ("the agent ran out of time on a busy machine", "Lower --parallel, or free the machine."),
}


class PlannedRollout(NamedTuple):
    task: TrialTask
    repeat: int
    arm: str

    @property
    def slot(self) -> tuple[str, int, str]:
        return self.task.id, self.repeat, self.arm


async def roll_out(store: TrialStore, engine: Engine, channel: Channel, job: PlannedRollout, harness: Harness) -> Json:
    row: Json = {"record": "rollout", "arm": job.arm, "task": job.task.id, "repeat": job.repeat}
    row |= {"pass": False, "valid": False, "seconds": 0, "cost_usd": 0, **_UNMEASURED}
    try:
        async with checkout(store, job.task, "sweep", _confined(harness)) as work:
            if reason := await _unfit(work, job.task):
                return _invalid(row, reason)
            row |= await _attempt(store, engine, channel, job.task, work, items_of(harness))
            if row["reason"] in _FAULTS:
                return _invalid(row, row["reason"])
            if row["reason"]:  # running out of time is a failure, whatever the check would say
                return row | {"valid": row["reason"] == "timeout"}
            checked = await work.check()
    except (StopError, OSError) as error:
        return _invalid(row, "reset_failed" if row["load"] is None else "snapshot_lost", f": {error}")
    if checked.exit_code is None:
        return _invalid(row, "check_timeout")
    return row | {"valid": True, "pass": checked.exit_code == 0}


def _invalid(row: Json, reason: str, cause: str = "") -> Json:
    what, fix = _FAULTS[reason]
    return row | {"reason": reason, "problem": reason, "detail": f"task {row['task']}: {what}{cause}", "fix": fix}


def _confined(harness: Harness) -> Harness:
    """Claude Code attaches any file that a skill names with `@`, and the gate has seen only the checkout."""
    skills = {
        path: data.decode("utf-8", "surrogateescape") for path, data in harness.items() if path.endswith("/SKILL.md")
    }
    safe = {path: without_outside_mentions(text).encode("utf-8", "surrogateescape") for path, text in skills.items()}
    return {**harness, **safe}


async def _unfit(work: Checkout, task: TrialTask) -> str:
    if (broken := await work.check()).exit_code in (0, None):
        return "check_timeout" if broken.exit_code is None else "broken_state_passes_check"
    if task.has_precondition and (ready := await work.precondition()).exit_code != 0:
        return "precondition_timeout" if ready.exit_code is None else "precondition_failed"
    await work.sandbox.reset()
    return ""


async def _attempt(
    store: TrialStore, engine: Engine, channel: Channel, task: TrialTask, work: Checkout, items: list[Item]
) -> Json:
    folder, rule_log = work.sandbox.folder, work.sandbox.root / "loaded.jsonl"
    # The agent reads the repository unmasked, and a placeholder in its prompt would end up in its fix.
    gate = Gate(engine.console.redactor.held, Policy("send"))
    prompt = gate.clear("", task.prompt, {"test_command": store.config.test_command, "rule_log": str(rule_log)})
    # Even with its own .git gone, the agent's git must find no repository above the sandbox.
    own = {"TMPDIR": str(work.sandbox.temp), "GIT_CEILING_DIRECTORIES": str(work.sandbox.root)}
    work_order = Task(prompt, Expect("edits"), workplace=EditFolder(folder, {**store.config.env, **own}))
    loads: list[float] = []
    sampler = asyncio.create_task(_sample(loads))
    try:
        asked = await engine.ask(Seat(replace(channel, timeout=task.timeout)), work_order)
    finally:
        sampler.cancel()
    outcome = asked.outcome
    load = fmean(loads or [0])
    return {
        "at": round(time.time(), 1),
        "seconds": round(outcome.seconds, 1),
        "load": round(load, 1),
        "tokens": _tokens(outcome),
        "cost_usd": outcome.cost_usd,
        "cli_version": engine.probes.versions.get(channel.agent) or None,
        **_ending(outcome, load),
        **read_firing(items, outcome.traces, rule_log, folder, task.prompt),
    }


def _ending(outcome: Outcome, load: float) -> Json:
    if not (problem := outcome.problem):
        return {"exit_code": 0}
    if problem.code == "timeout":
        return {"reason": "timeout_under_load" if load > cpus() else "timeout"}
    # An agent CLI tells of its failure in its stream, and may then exit 0.
    exit_code = int(found[1]) if (found := re.fullmatch(r"exit (-?\d+)", outcome.terminal_reason)) else 1
    named = {"problem": problem.code, "detail": problem.detail, "fix": problem.suggested_fix}
    return {"reason": f"agent_rc_{exit_code}", "exit_code": exit_code, **named}


def _tokens(outcome: Outcome) -> int | None:
    return None if outcome.input_tokens is None else outcome.input_tokens + (outcome.output_tokens or 0)


async def _sample(loads: list[float]) -> None:
    while True:
        loads.append(runnable_processes())
        await asyncio.sleep(1)
