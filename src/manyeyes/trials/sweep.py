"""A sweep from its refusals to its end record."""

import os
import random
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from manyeyes.channels.cost import DEFAULT_MAX_COST
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, StopError
from manyeyes.core.wording import count, dollars, duration
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.privacy.redact import redact_json
from manyeyes.state.locks import BusyError
from manyeyes.trials import results
from manyeyes.trials.checkouts import remove_leftovers
from manyeyes.trials.design import Design, Request, design_sweep
from manyeyes.trials.forecast import Forecast, forecast
from manyeyes.trials.pool import Limits, Pool
from manyeyes.trials.power import sweep_advice
from manyeyes.trials.rollout import Job
from manyeyes.trials.store import TrialStore, refused
from manyeyes.trials.workers import choose_workers, cpus


class Swept(NamedTuple):
    status: str  # dry_run, done, incomplete or truncated
    rollouts: int
    spent_usd: float = 0
    file: Path | None = None


async def run_sweep(store: TrialStore, context: Context, request: Request) -> Swept:
    """Raises StopError, with one REFUSED line, before anything is spent."""
    try:
        with store.lock("sweep"):
            remove_leftovers(store, "sweep")
            return await _sweep(store, context, request)
    except BusyError:
        raise refused(
            "another sweep or a preflight holds the lock",
            "Wait for it; `manyeyes trial score` shows a sweep's progress.",
        ) from None
    except StopError as stop:
        problem = stop.problems[0]
        raise StopError(
            Exit.REFUSED, replace(problem, detail="REFUSED: " + problem.detail.removeprefix("REFUSED: "))
        ) from None


async def _sweep(store: TrialStore, context: Context, request: Request) -> Swept:
    design, console = await design_sweep(store, context, request), context.console
    everything, earlier = _jobs(design), _unfinished(store, design, request)
    done = {(row["task"], row["repeat"], row["arm"]) for row in earlier.rows if row["valid"]} if earlier else set()
    index, shards = request.shard
    # A pair stays in one shard, so that a slow machine hits both arms alike.
    jobs = [job for at, job in enumerate(everything) if at // 2 % shards == index - 1 and job.slot not in done]
    allowed = request.max_rollouts or store.config.max_rollouts
    workers, limited_by = choose_workers(store, request.parallel or store.config.parallel, len(jobs))
    usual, money = (
        forecast(store, design.channel),
        context.settings.choose("max_cost", request.max_cost, DEFAULT_MAX_COST),
    )
    _announce(context, design, len(jobs), len(done), workers, limited_by, usual)
    if len(everything) > allowed:
        raise refused(
            f"{len(everything)} rollouts are over the budget of {allowed}",
            "Raise --max-rollouts, or give fewer --tasks.",
            "over_budget",
        )
    if (usual.cost_usd or 0) * len(jobs) > money or (usual.cost_usd is None and not money):
        raise refused(
            f"the likely cost is over --max-cost {money:g}", "Raise it, or give fewer --tasks.", "over_budget"
        )
    async with Engine(context, money) as engine:
        probe = await engine.probe(design.channel)
        if probe.fault or (design.channel.agent and not probe.version):
            detail = probe.fault.detail if probe.fault else f"the version of {design.channel.agent} cannot be read"
            raise refused(detail, "Update or reinstall it; see `manyeyes doctor`.", "cli_changed")
        if request.dry_run:
            return Swept("dry_run", len(jobs))
        path = earlier.files[0] if earlier else _begin(store, design, request, len(everything), workers)

        def write(record: Json) -> None:
            results.append(path, redact_json(record, console.redactor.shareable) if "detail" in record else record)

        if earlier:
            write({"record": "resume"})
        pool = Pool(store, engine, design, Limits(workers, max(0, allowed - len(everything)), usual), write)
        status = "incomplete"
        try:
            status = await pool.run(jobs)
        finally:
            write({"record": "end", "status": status})
        return Swept(status, pool.attempts, engine.budget.spent, path)


def _jobs(design: Design) -> list[Job]:
    """By task, then repeat, then the two arms in random order."""
    repeats = range(1, design.facts["k"] + 1)
    return [
        Job(task, repeat, arm)
        for task in design.tasks
        for repeat in repeats
        for arm in random.sample(["base", "cand"], 2)
    ]


def _unfinished(store: TrialStore, design: Design, request: Request) -> results.Sweep | None:
    sweeps = [sweep for path in results.result_files(store) if (sweep := results.read_file(path))]
    same = [each for each in sweeps if (each.start["key"], tuple(each.start["shard"])) == (design.key, request.shard)]
    last = max(same, key=lambda each: each.start["started_at"], default=None)
    return last if last and last.status != "done" else None


def _begin(store: TrialStore, design: Design, request: Request, jobs: int, workers: int) -> Path:
    name = f"{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}-{os.urandom(2).hex()}"
    shard = "" if request.shard[1] == 1 else "-{}of{}".format(*request.shard)
    path = store.path("results", f"{name}-{design.facts['candidate'].replace('/', '-')}-{request.phase}{shard}.jsonl")
    path.parent.mkdir(exist_ok=True)
    start = {"record": "start", "schema": results.SCHEMA, "sweep": name, "key": design.key, "started_at": time.time()}
    results.append(
        path, start | design.facts | {"jobs": jobs, "shard": request.shard, "workers": workers, "cpus": cpus()}
    )
    return path


def _announce(
    context: Context, design: Design, jobs: int, done: int, workers: int, limited_by: str, usual: Forecast
) -> None:
    facts, channel, say = design.facts, design.channel, context.console.say
    change = {"add": "adding", "remove": "removing", "swap": "swapping in"}[facts["mode"]]
    size = f"{count(len(design.tasks), 'task')} x {facts['k']} x 2 arms"
    say(
        f"Plan: {facts['phase']} of {change} {facts['candidate']}: {count(jobs, 'rollout')} ({size}{f', {done} already done' if done else ''})"
    )
    billing = f"PAID, about {dollars(usual.cost_usd and usual.cost_usd * jobs)}" if channel.paid else channel.billing
    say(f"  {channel.name}  {channel.model_label}  {billing}")
    say(
        f"  {count(workers, 'worker')} (limited by {limited_by}); about {duration(usual.seconds * jobs / workers)} and {usual.tokens * jobs:,.0f} tokens"
    )
    if channel.paid:
        say("  One rollout cannot be capped; none is started once --max-cost would be passed.")
    if not facts["shows_firing"]:
        say(
            f"  {channel.name} cannot show whether an item fired, so every task counts as exposed. It must read .claude/ itself."
        )
    for line in sweep_advice(facts):
        say(f"  {line}")
