"""One attempt of the agent at one task. A fault of ours, or of the vendor, makes it invalid, never a failure."""

import asyncio
import re
import time
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json, parse_json, text_at
from manyeyes.core.outcome import Outcome
from manyeyes.core.problems import StopError
from manyeyes.drivers.load import runnable_processes
from manyeyes.engine.call import Call
from manyeyes.engine.engine import Engine
from manyeyes.engine.task import Task, Workplace
from manyeyes.privacy.gate import Gate, Policy
from manyeyes.trials.checkouts import Checkout, checkout
from manyeyes.trials.harness import Harness, Item, items_of
from manyeyes.trials.items import covers, describe
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks import TrialTask
from manyeyes.trials.workers import cpus


class Job(NamedTuple):
    task: TrialTask
    repeat: int
    arm: str

    @property
    def slot(self) -> tuple[str, int, str]:
        return self.task.id, self.repeat, self.arm


async def roll_out(store: TrialStore, engine: Engine, channel: Channel, job: Job, harness: Harness) -> Json:
    row: Json = {
        "record": "rollout",
        "arm": job.arm,
        "task": job.task.id,
        "repeat": job.repeat,
        "pass": False,
        "valid": False,
    }
    row |= dict.fromkeys(("reason", "exit_code", "load", "tokens", "cli_version", "fired", "visible")) | {
        "seconds": 0,
        "cost_usd": 0,
    }
    try:
        async with checkout(store, job.task, "sweep", harness) as work:
            if reason := await _unfit(work, job.task):
                return row | {"reason": reason}
            row |= await _attempt(store, engine, channel, job.task, work, items_of(harness))
            if row["reason"]:
                return row | {"valid": row["reason"] == "timeout"}
            checked = await work.check()
    except (StopError, OSError) as error:
        return row | {"reason": "snapshot_lost" if row["load"] is not None else "reset_failed", "detail": str(error)}
    if checked.exit_code is None:
        return row | {"reason": "check_timeout"}
    return row | {"valid": True, "pass": checked.exit_code == 0}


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
    place = Workplace(folder, {**store.config.env, "TMPDIR": str(work.sandbox.temp)})
    loads: list[float] = []
    sampler = asyncio.create_task(_sample(loads))
    try:
        outcome = await Call(
            engine, replace(channel, timeout=task.timeout), Task(prompt, review=False, workplace=place)
        ).run()
    finally:
        sampler.cancel()
    load, problem = fmean(loads or [0]), outcome.problem
    exit_code = (
        int(found[1]) if (found := re.fullmatch(r"exit (-?\d+)", outcome.terminal_reason)) else int(bool(problem))
    )
    reason = problem and (
        f"agent_rc_{exit_code}" if problem.code != "timeout" else "timeout_under_load" if load > cpus() else "timeout"
    )
    traces = {
        kind: [name for each, name in outcome.traces if each == kind]
        for kind in ("version", "visible", "fired", "read")
    }
    return {
        "at": round(time.time(), 1),
        "reason": reason,
        "exit_code": None if problem and problem.code == "timeout" else exit_code,
        "seconds": round(outcome.seconds, 1),
        "load": round(load, 1),
        "tokens": _tokens(outcome),
        "cost_usd": outcome.cost_usd,
        "cli_version": next(iter(traces["version"]), engine.versions.get(channel.agent)) or None,
        **({"problem": problem.code, "detail": problem.detail, "fix": problem.suggested_fix} if problem else {}),
        # With no init event firing is unknown, which is not the same as "did not fire".
        **(_firing(items, traces, _loaded(rule_log, folder), folder, task.prompt) if traces["version"] else {}),
    }


def _firing(
    items: list[Item], traces: dict[str, list[str]], loaded: set[str] | None, folder: Path, prompt: str
) -> Json:
    seen = [_relative(path, folder) for path in traces["read"]] + re.findall(r"@([\w./-]+\w)", prompt)

    def has_fired(item: Item) -> bool:
        if item.kind == "skill":
            return item.name in traces["fired"] or describe(item).declared_name in traces["fired"]
        if loaded is not None:
            return item.main in loaded
        return not describe(item).globs or covers(item, seen)

    fired = {item.name for item in items if has_fired(item)}
    offered = {
        item.name
        for item in items
        if item.kind == "skill" and {item.name, describe(item).declared_name} & set(traces["visible"])
    }
    return {"fired": sorted(fired), "visible": sorted(fired | offered)}


def _loaded(log: Path, folder: Path) -> set[str] | None:
    """What the agent's own hook recorded; None if it left nothing."""
    if not log.is_file():
        return None
    return {
        _relative(text_at(parse_json(line), "file_path"), folder)
        for line in re.findall(r"\{.*?\}(?=\s*(?:\{|$))", log.read_text("utf-8", "replace"))
    }


def _relative(path: str, folder: Path) -> str:
    resolved, top = (folder / path).resolve(), folder.resolve()
    return resolved.relative_to(top).as_posix() if resolved.is_relative_to(top) else path


def _tokens(outcome: Outcome) -> int | None:
    return None if outcome.input_tokens is None else outcome.input_tokens + (outcome.output_tokens or 0)


async def _sample(loads: list[float]) -> None:
    while True:
        loads.append(runnable_processes())
        await asyncio.sleep(1)
