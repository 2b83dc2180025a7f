"""The ledger that makes --max-cost hold: each attempt reserves the most that it can cost before it starts."""

import asyncio
from typing import NamedTuple

from manyeyes.channels.cost import OUTPUT_FLOOR, most_cost
from manyeyes.core.channel import Channel


class Grant(NamedTuple):
    max_tokens: int
    reserved: float


class Budget:
    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.spent = 0.0
        self._open: list[float] = []
        self._settled = asyncio.Event()

    @property
    def left(self) -> float:
        return self.limit - self.spent - sum(self._open)

    async def reserve(self, channel: Channel, tokens: int) -> Grant | None:
        """Waits while calls in flight hold what this one needs; None if it cannot be afforded."""
        while (grant := self._offer(channel, tokens)) is None and self._open:
            self._settled.clear()
            await self._settled.wait()
        if grant and grant.reserved:
            self._open.append(grant.reserved)
        return grant

    def settle(self, grant: Grant, cost: float | None) -> None:
        """An unknown cost is taken to be the whole reservation."""
        if grant.reserved:
            self._open.remove(grant.reserved)
        self.spent += grant.reserved if cost is None else cost
        self._settled.set()

    def _offer(self, channel: Channel, tokens: int) -> Grant | None:
        cap, left = channel.max_tokens, self.left + 1e-9
        most = most_cost(channel, tokens)
        if channel.paid and channel.price is None and left <= 1e-9:
            return None
        if most and most > left and channel.provider and channel.paid and channel.price and channel.price.output:
            cap -= int((most - left) / channel.price.output * 1e6) + 1
            if cap < min(OUTPUT_FLOOR, channel.max_tokens):
                return None
            most = most_cost(channel, tokens, cap)
        return Grant(cap, most) if not most or most <= left else None
