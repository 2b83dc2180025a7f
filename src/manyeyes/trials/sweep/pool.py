"""A sweep's rollouts, several at a time. An invalid one is tried again; the money and the count are kept to."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from manyeyes.core.cost import Cost
from manyeyes.core.lookup import Json
from manyeyes.core.wording import duration
from manyeyes.engine.engine import Engine
from manyeyes.engine.ledger import ROUNDING
from manyeyes.trials.store import TrialStore
from manyeyes.trials.sweep.design import SweepDesign
from manyeyes.trials.sweep.forecast import RolloutForecast
from manyeyes.trials.sweep.rollout import PlannedRollout, roll_out
from manyeyes.trials.tasks.workers import Services, needs_services

TRIES = 3  # of one slot
GIVE_UP_AFTER = 4  # invalid rollouts in a row: something is wrong that no retry will mend


class PoolLimits(NamedTuple):
    workers: int
    spare_rollouts: int
    usual: RolloutForecast


class RolloutPool:
    def __init__(
        self, store: TrialStore, engine: Engine, design: SweepDesign, limits: PoolLimits, write: Callable[[Json], None]
    ) -> None:
        self._store, self._engine, self._design, self._limits, self._write = store, engine, design, limits, write
        self._channel = replace(design.channel, max_parallel=limits.workers)
        self._services = Services(store, wait=True)
        self._waiting: list[PlannedRollout] = []
        self._running: list[PlannedRollout] = []
        self._tries: Counter[tuple[str, int, str]] = Counter()
        self._valid = self._total = self._invalid_run = self.attempts = 0
        self._out_of_money = False
        self._costs: list[float] = []
        self._began = time.monotonic()

    async def run(self, jobs: Sequence[PlannedRollout]) -> str:
        self._waiting, self._total = list(jobs), len(jobs)
        if self._limits.usual.cost_usd is None:  # learn the price of one before starting many
            await self._work(until=lambda: self._valid > 0)
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(self._limits.workers):
                    group.create_task(self._work())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return "done" if self._valid == self._total else "truncated" if self._out_of_money else "incomplete"

    async def _work(self, until: Callable[[], bool] = lambda: False) -> None:
        while not until() and (job := self._next()):
            self._running.append(job)
            try:
                async with self._services.for_task(job.task):
                    row = await roll_out(self._store, self._engine, self._channel, job, self._design.arms[job.arm])
            finally:
                self._running.remove(job)
            if row.get("problem") == "over_budget":  # the agent was never started
                self._out_of_money = True
                return
            self._write(row)
            self._count(job, row)
            self._tell(job, row)

    def _next(self) -> PlannedRollout | None:
        """An exclusive job is passed over while another runs; whoever runs that one comes back for it."""
        busy = any(needs_services(self._store, job.task) for job in self._running)
        job = next((job for job in self._waiting if not (busy and needs_services(self._store, job.task))), None)
        if job is None or self._invalid_run >= GIVE_UP_AFTER:
            return None
        if self._cost_of_one() * (len(self._running) + 1) > self._engine.ledger.unspent + ROUNDING:
            self._out_of_money = True
            return None
        self._waiting.remove(job)
        return job

    def _cost_of_one(self) -> float:
        """The mean of those that were billed, since one that was turned away says nothing about the next."""
        return fmean(self._costs) if self._costs else self._limits.usual.cost_usd or 0

    def _count(self, job: PlannedRollout, row: Json) -> None:
        if row["reason"] in ("timeout", "timeout_under_load"):
            # The agent was stopped before it told its cost, which was likely that of any other rollout.
            untold = self._cost_of_one() - (row["cost_usd"] or 0)
            if untold > 0:
                self._engine.ledger.enter(Cost(untold, known=False))
        elif row["cost_usd"] and row["tokens"]:
            self._costs.append(row["cost_usd"])
        self.attempts += 1
        self._tries[job.slot] += 1
        self._valid += row["valid"]
        self._invalid_run = 0 if row["valid"] else self._invalid_run + 1
        retries = self.attempts + len(self._waiting) + len(self._running) - self._total
        if not row["valid"] and self._tries[job.slot] < TRIES and retries < self._limits.spare_rollouts:
            self._waiting.append(job)

    def _tell(self, job: PlannedRollout, row: Json) -> None:
        say = self._engine.console.say
        left = (time.monotonic() - self._began) / self.attempts * (len(self._waiting) + len(self._running))
        scored = "pass" if row["pass"] else row["reason"] or "fail"
        result = scored if row["valid"] else f"invalid: {row['problem']}"
        progress = f"{self._valid:>{len(str(self._total))}}/{self._total}"
        timing = duration(row["seconds"]) + (f"  ({duration(left)} left)" if left else "")
        say(f"  {progress}  task {job.task.id} {job.arm}  {result}  {timing}")
        if self._invalid_run == GIVE_UP_AFTER:
            say(f"Stopping after {GIVE_UP_AFTER} invalid rollouts in a row: {row['detail']}", "red")
            say(f"  Fix:   {row['fix']}")
