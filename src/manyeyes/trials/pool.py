"""A sweep's rollouts, several at a time. An invalid one is tried again; the money and the count are kept to."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from manyeyes.core.lookup import Json
from manyeyes.core.wording import duration
from manyeyes.engine.engine import Engine
from manyeyes.trials.design import Design
from manyeyes.trials.forecast import Forecast
from manyeyes.trials.rollout import Job, roll_out
from manyeyes.trials.store import TrialStore
from manyeyes.trials.workers import Services, needs_services

TRIES = 3  # of one slot
GIVE_UP_AFTER = 4  # invalid rollouts in a row: something is wrong that no retry will mend


class Limits(NamedTuple):
    workers: int
    spare_rollouts: int
    usual: Forecast


class Pool:
    def __init__(
        self, store: TrialStore, engine: Engine, design: Design, limits: Limits, write: Callable[[Json], None]
    ) -> None:
        self._store, self._engine, self._design, self._limits, self._write = store, engine, design, limits, write
        self._channel = replace(design.channel, max_parallel=limits.workers)
        self._services = Services(store, wait=True)
        self._waiting: list[Job] = []
        self._running: list[Job] = []
        self._tries: Counter[tuple[str, int, str]] = Counter()
        self._valid = self._total = self._invalid_run = self.attempts = 0
        self._out_of_money = False
        self._began = time.monotonic()

    async def run(self, jobs: Sequence[Job]) -> str:
        self._waiting, self._total = list(jobs), len(jobs)
        async with asyncio.TaskGroup() as group:
            for _ in range(self._limits.workers):
                group.create_task(self._work())
        return "done" if self._valid == self._total else "truncated" if self._out_of_money else "incomplete"

    async def _work(self) -> None:
        while job := self._next():
            self._running.append(job)
            try:
                async with self._services.for_task(job.task):
                    row = await roll_out(self._store, self._engine, self._channel, job, self._design.arms[job.arm])
            finally:
                self._running.remove(job)
            self._write(row)
            self._count(job, row)

    def _next(self) -> Job | None:
        """An exclusive job is passed over while another runs; whoever runs that one comes back for it."""
        busy = any(needs_services(self._store, job.task) for job in self._running)
        job = next((job for job in self._waiting if not (busy and needs_services(self._store, job.task))), None)
        if job is None or self._invalid_run >= GIVE_UP_AFTER:
            return None
        budget = self._engine.budget
        each = budget.spent / self.attempts if budget.spent and self.attempts else self._limits.usual.cost_usd or 0
        if budget.spent + each * (len(self._running) + 1) > budget.limit + 1e-9:
            self._out_of_money = True
            return None
        self._waiting.remove(job)
        return job

    def _count(self, job: Job, row: Json) -> None:
        self.attempts += 1
        self._tries[job.slot] += 1
        self._valid += row["valid"]
        self._invalid_run = 0 if row["valid"] else self._invalid_run + 1
        retries = self.attempts + len(self._waiting) + len(self._running) - self._total
        if not row["valid"] and self._tries[job.slot] < TRIES and retries < self._limits.spare_rollouts:
            self._waiting.append(job)
        left = (time.monotonic() - self._began) / self.attempts * (len(self._waiting) + len(self._running))
        result = (
            ("pass" if row["pass"] else row["reason"] or "fail")
            if row["valid"]
            else f"invalid: {row.get('problem') or row['reason']}"
        )
        progress = f"{self._valid:>{len(str(self._total))}}/{self._total}"
        say = self._engine.console.say
        say(
            f"  {progress}  task {job.task.id} {job.arm}  {result:<4}  {duration(row['seconds'])}"
            + (f"  ({duration(left)} left)" if left else "")
        )
        if self._invalid_run == GIVE_UP_AFTER:
            say(
                f"Stopping after {GIVE_UP_AFTER} invalid rollouts in a row: {row.get('detail') or row['reason']}", "red"
            )
            say(
                f"  Fix:   {row.get('fix') or 'Run `manyeyes trial preflight`.'} The same command then goes on from here."
            )
