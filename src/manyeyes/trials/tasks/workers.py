"""How many jobs run at once, and which must run alone."""

import asyncio
import contextlib
import math
import os
from collections.abc import AsyncIterator

from manyeyes.drivers.load import available_megabytes
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import TrialTask


def cpus() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose_workers(store: TrialStore, asked: int | None, jobs: int, *, preflight: bool = False) -> tuple[int, str]:
    """The number, and what limited it."""
    config = store.config
    each, cap = (
        (config.preflight_mb, config.preflight_max_workers) if preflight else (config.rollout_mb, config.max_workers)
    )
    limits = {"the number of jobs": jobs}
    if asked:
        limits["the number asked for"] = asked
    else:
        memory = available_megabytes()
        limits["memory"] = int(memory * config.ram_share / each) if memory else 1
        limits |= {"CPUs": int(cpus() / config.rollout_cpus), "the cap": cap}
    reason = min(limits, key=limits.__getitem__)
    return max(1, limits[reason]), reason


def needs_services(store: TrialStore, task: TrialTask) -> bool:
    return bool(task.exclusive) or (task.has_precondition and not store.config.services_isolated)


class Services:
    """One exclusive job at a time, in this process and across processes."""

    def __init__(self, store: TrialStore, *, wait: bool) -> None:
        self._store, self._wait, self._turn = store, wait, asyncio.Lock()

    @contextlib.asynccontextmanager
    async def for_task(self, task: TrialTask) -> AsyncIterator[None]:
        """Raises BusyError, unless it was told to wait."""
        async with contextlib.AsyncExitStack() as stack:
            if needs_services(self._store, task):
                await stack.enter_async_context(self._turn)
                await stack.enter_async_context(self._store.await_lock("services", math.inf if self._wait else 0))
            yield
