"""A sweep from its refusals to its end record."""

import random
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.files import append_json_line
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, StopError
from manyeyes.core.stamps import new_run_id
from manyeyes.core.wording import dollars
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.privacy.redact import redact_json
from manyeyes.state.locks import BusyError
from manyeyes.trials import results
from manyeyes.trials.store import TrialStore, refused
from manyeyes.trials.sweep.announce import SweepSize, plan_lines
from manyeyes.trials.sweep.design import SweepDesign, SweepOptions, design_sweep
from manyeyes.trials.sweep.forecast import forecast
from manyeyes.trials.sweep.pool import PoolLimits, RolloutPool
from manyeyes.trials.sweep.rollout import PlannedRollout
from manyeyes.trials.tasks.checkouts import remove_leftovers
from manyeyes.trials.tasks.workers import choose_workers, cpus

BEGUN = "Results: "  # opens the line that says that a sweep is under way


class SweepSummary(NamedTuple):
    status: str  # dry_run, done, incomplete or truncated
    rollouts: int
    spent_usd: float | None = 0
    file: Path | None = None


async def run_sweep(store: TrialStore, context: Context, engine: Engine, request: SweepOptions) -> SweepSummary:
    """Raises StopError, with one REFUSED line, before anything is spent."""
    try:
        async with store.await_lock("sweep", 1):  # `score` takes it for an instant, to see whether it is free
            remove_leftovers(store, "sweep")
            return await _sweep(store, context, engine, request)
    except BusyError:
        raise refused(
            "another sweep or a preflight holds the lock",
            "Wait for it; `manyeyes trial score` shows a sweep's progress.",
        ) from None
    except StopError as stop:
        problem = stop.problems[0]
        detail = "REFUSED: " + problem.detail.removeprefix("REFUSED: ")
        raise StopError(Exit.REFUSED, replace(problem, detail=detail)) from None


async def _sweep(store: TrialStore, context: Context, engine: Engine, request: SweepOptions) -> SweepSummary:
    design = await design_sweep(store, context, request)
    earlier = _unfinished(store, design, request, await _version(engine, design))
    jobs, limits = _plan(store, engine, design, request, earlier)
    if request.dry_run:
        return SweepSummary("dry_run", len(jobs))
    path = earlier.files[0] if earlier else _begin(store, design, request, limits.workers)

    def write(record: Json) -> None:
        shareable = context.console.redactor.shareable
        append_json_line(path, redact_json(record, shareable) if "detail" in record else record)

    if earlier:
        write({"record": "resume", "at": time.time()})
    context.console.say(f"{BEGUN}{path.relative_to(store.top).as_posix()}")
    pool, status = RolloutPool(store, engine, design, limits, write), "incomplete"
    try:
        status = await pool.run(jobs)
    finally:
        write({"record": "end", "status": status})
    return SweepSummary(status, pool.attempts, engine.ledger.spent.usd, path)


async def _version(engine: Engine, design: SweepDesign) -> str:
    probe = await engine.probes.probe(design.channel)
    if probe.fault or (design.channel.agent and not probe.version):
        detail = probe.fault.detail if probe.fault else f"the version of {design.channel.agent} cannot be read"
        raise refused(detail, "Update or reinstall it; see `manyeyes doctor`.", "cli_changed")
    return probe.version


def _plan(
    store: TrialStore, engine: Engine, design: SweepDesign, request: SweepOptions, earlier: results.RecordedSweep | None
) -> tuple[list[PlannedRollout], PoolLimits]:
    """Shows what is left to run, and refuses it if it is over a budget."""
    everything, (index, shards) = _jobs(design), request.shard
    done = {(row["task"], row["repeat"], row["arm"]) for row in earlier.rows if row["valid"]} if earlier else set()
    # A pair stays in one shard, so that a slow machine hits both arms alike.
    jobs = [job for at, job in enumerate(everything) if at // 2 % shards == index - 1 and job.slot not in done]
    workers, limited_by = choose_workers(store, request.parallel or store.config.parallel, len(jobs))
    usual, money = forecast(store, design.channel), engine.ledger.limit
    for line in plan_lines(design, SweepSize(len(jobs), len(done), workers, limited_by), usual):
        engine.console.say(line)
    if len(everything) > (allowed := request.max_rollouts or store.config.max_rollouts):
        detail = f"{len(everything)} rollouts are over the budget of {allowed}"
        raise refused(detail, "Raise --max-rollouts, or give fewer --tasks.", "over_budget")
    likely = None if usual.cost_usd is None else usual.cost_usd * len(jobs)
    if (likely or 0) > money + 1e-9 or (likely is None and not money):
        detail = f"the likely cost ({dollars(likely)}) is over --max-cost {money:g}"
        raise refused(detail, "Raise it, or give fewer --tasks.", "over_budget")
    spare = (allowed - len(everything) + shards - index) // shards  # this shard's part of what is left for retries
    return jobs, PoolLimits(workers, spare, usual)


def _jobs(design: SweepDesign) -> list[PlannedRollout]:
    """By task, then repeat, then the two arms in random order."""
    repeats = range(1, design.facts["k"] + 1)
    return [
        PlannedRollout(task, repeat, arm)
        for task in design.tasks
        for repeat in repeats
        for arm in random.sample(["base", "cand"], 2)
    ]


def _unfinished(
    store: TrialStore, design: SweepDesign, request: SweepOptions, version: str
) -> results.RecordedSweep | None:
    """Not one that another version of the agent began, since the two halves could not be scored together."""
    sweeps = [sweep for path in results.result_files(store) if (sweep := results.read_file(path))]
    same = [each for each in sweeps if (each.start["key"], tuple(each.start["shard"])) == (design.key, request.shard)]
    last = max(same, key=lambda each: each.start["started_at"], default=None)
    if not last or last.status == "done":
        return None
    versions = {row.get("cli_version") for row in last.rows if row["valid"]} - {None, version}
    return None if design.facts["shows_firing"] and versions else last


def _begin(store: TrialStore, design: SweepDesign, request: SweepOptions, workers: int) -> Path:
    name = new_run_id()
    shard = "" if request.shard[1] == 1 else "-{}of{}".format(*request.shard)
    path = store.path("results", f"{name}-{design.facts['candidate'].replace('/', '-')}-{request.phase}{shard}.jsonl")
    path.parent.mkdir(exist_ok=True)
    start = {"record": "start", "schema": results.SCHEMA, "sweep": name, "key": design.key, "started_at": time.time()}
    given = {"tasks": request.tasks, "theme-tasks": request.theme_tasks, "only": request.selection.only}
    given["max-rollouts"] = [str(request.max_rollouts)] if request.max_rollouts else []
    size = {"jobs": len(_jobs(design)), "shard": request.shard, "workers": workers, "cpus": cpus()}
    append_json_line(path, start | design.facts | size | {"tasks_left_out": design.left_out, "given": given})
    return path
