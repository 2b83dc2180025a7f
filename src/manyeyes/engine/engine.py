"""What concurrent calls share: connections, the budget, probes, and each vendor's limits."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

from manyeyes.agents import AGENTS
from manyeyes.core.channel import Channel
from manyeyes.core.problems import Problem
from manyeyes.engine.budget import Budget
from manyeyes.engine.child_env import child_env
from manyeyes.engine.context import Context
from manyeyes.engine.probe import Probe, probe

if TYPE_CHECKING:
    from manyeyes.drivers.http import Http

STAGGER_SECONDS = 1.0  # two starts of one CLI race for its caches and its login's refresh


class Engine:
    def __init__(self, context: Context, max_cost: float) -> None:
        self.machine, self.console = context.machine, context.console
        self.budget = Budget(max_cost)
        self.probes: dict[str, Probe] = {}
        self._http: Http | None = None
        self._slots: dict[str, asyncio.Semaphore] = {}
        self._next_start: dict[str, float] = {}

    async def __aenter__(self) -> "Engine":
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._http:
            await self._http.close()

    @property
    def http(self) -> "Http":
        if self._http is None:
            from manyeyes.drivers import http

            self._http = http.Http()
        return self._http

    @property
    def versions(self) -> dict[str, str]:
        return {name: found.version for name, found in self.probes.items()}

    @contextlib.asynccontextmanager
    async def turn(self, channel: Channel) -> AsyncIterator[None]:
        """Waits until the channel and its provider have room. A call's deadline starts after this."""
        provider = channel.provider
        async with self._slot(f"channel {channel.name}", 1 if channel.embedded else channel.max_parallel):
            shared: contextlib.AbstractAsyncContextManager[None] = contextlib.nullcontext()
            if provider and provider.max_parallel:
                shared = self._slot(f"provider {provider.name}", provider.max_parallel)
            async with shared:
                yield

    async def probe(self, channel: Channel, *, live: bool = False) -> Probe:
        """Once for each CLI, delaying only its own channels."""
        if not channel.agent:
            return Probe()
        async with self._slot(f"probe {channel.agent}", 1):
            if channel.agent not in self.probes:
                program, env = self.machine.program(channel) or "", child_env(channel, self.machine)
                self.probes[channel.agent] = await probe(AGENTS[channel.agent], program, env, live=live)
        return self.probes[channel.agent]

    async def trouble(self, channel: Channel) -> Problem | None:
        """What a live probe has against the channel: a CLI that cannot start, or one that lacks its login."""
        found = await self.probe(channel, live=True)
        if found.fault:
            return found.fault.problem(channel.name)
        if found.logged_in is False and channel.billing == "subscription":
            fix = f"Log in with `{AGENTS[channel.agent].login}`."
            return Problem("not_logged_in", f"{channel.agent} says that it has no login", channel.name, fix)
        return None

    async def stagger(self, channel: Channel) -> None:
        if channel.agent:
            now = time.monotonic()
            start = max(now, self._next_start.get(channel.agent, 0))
            self._next_start[channel.agent] = start + STAGGER_SECONDS
            await asyncio.sleep(start - now)

    def _slot(self, name: str, size: int) -> asyncio.Semaphore:
        return self._slots.setdefault(name, asyncio.Semaphore(size))
