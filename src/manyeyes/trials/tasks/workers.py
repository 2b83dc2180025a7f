"""How many jobs run at once, and which must run alone."""

import asyncio
import contextlib
import math
import os
from collections.abc import AsyncIterator

from manyeyes.drivers.load import available_megabytes
from manyeyes.trials.config import TrialConfig
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import TrialTask


def cpus() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def choose_workers(store: TrialStore, asked: int | None, jobs: int, *, preflight: bool = False) -> tuple[int, str]:
    """The number of workers, and what limited it."""
    limits = {"the number of jobs": jobs}
    if asked:
        limits["the number asked for"] = asked
    else:
        limits |= _machine_limits(store.config, preflight=preflight)
    tightest = min(limits, key=lambda name: limits[name])
    workers = max(1, limits[tightest])
    return workers, tightest


def _machine_limits(config: TrialConfig, *, preflight: bool) -> dict[str, int]:
    if preflight:
        megabytes_each = config.preflight_mb
        cap = config.preflight_max_workers
    else:
        megabytes_each = config.rollout_mb
        cap = config.max_workers

    available = available_megabytes()
    fit_in_memory = int(available * config.ram_share / megabytes_each) if available else 1
    return {
        "memory": fit_in_memory,
        "CPUs": int(cpus() / config.rollout_cpus),
        "the cap": cap,
    }


def needs_services(store: TrialStore, task: TrialTask) -> bool:
    """Whether the task uses something that all jobs share, such as a port or a database."""
    if task.exclusive:
        return True
    return task.has_precondition and not store.config.services_isolated


class Services:
    """Lets one job at a time use the shared services, in this process and across processes."""

    def __init__(self, store: TrialStore, *, wait: bool) -> None:
        self._store = store
        self._wait_seconds = math.inf if wait else 0
        self._turn = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def for_task(self, task: TrialTask) -> AsyncIterator[None]:
        """Raises BusyError if another process has the services, unless it was told to wait."""
        if not needs_services(self._store, task):
            yield
            return
        async with self._turn, self._store.await_lock("services", self._wait_seconds):
            yield
