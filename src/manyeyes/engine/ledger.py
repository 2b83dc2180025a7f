"""The ledger that makes --max-cost hold: each request reserves the most that it can cost before it is sent."""

import asyncio
from typing import NamedTuple

from manyeyes.channels.cost import OUTPUT_FLOOR, most_cost
from manyeyes.core.channel import Channel
from manyeyes.core.cost import Cost

ROUNDING = 1e-9  # USD; sums of floats must not refuse a call that fits exactly


class Reservation(NamedTuple):
    max_tokens: int  # the output cap at which the request fits
    usd: float


class Ledger:
    """What a command has spent. A ledger made by `capped` is one part of it, under a limit of its own."""

    def __init__(self, limit: float, whole: "Ledger | None" = None) -> None:
        self.limit = limit
        self.spent = Cost()
        self._whole = whole
        self._reserved: list[float] = []
        self._settled: asyncio.Event = whole._settled if whole else asyncio.Event()

    def capped(self, limit: float) -> "Ledger":
        lower = min(limit, round(self.unspent, 9))
        return Ledger(max(0, lower), whole=self)

    @property
    def unspent(self) -> float:
        """Calls in flight may still take some of this."""
        return self.limit - self.spent.counted

    @property
    def available(self) -> float:
        """What is neither spent nor reserved."""
        own = self.unspent - sum(self._reserved)
        if self._whole:
            return min(own, self._whole.available)
        return own

    async def reserve(self, channel: Channel, tokens: int) -> Reservation | None:
        """Waits while calls in flight hold what this one needs. None means that it cannot be afforded."""
        while True:
            reservation = self._offer(channel, tokens)
            if reservation:
                self._hold(reservation.usd)
                return reservation
            if not self._has_reservations():
                return None
            self._settled.clear()
            await self._settled.wait()

    def settle(self, reservation: Reservation, cost: Cost) -> None:
        self._release(reservation.usd)
        self.enter(cost)
        self._settled.set()

    def enter(self, cost: Cost) -> None:
        self.spent += cost
        if self._whole:
            self._whole.enter(cost)

    def _hold(self, usd: float) -> None:
        if usd:
            self._reserved.append(usd)
        if self._whole:
            self._whole._hold(usd)

    def _release(self, usd: float) -> None:
        if usd:
            self._reserved.remove(usd)
        if self._whole:
            self._whole._release(usd)

    def _has_reservations(self) -> bool:
        if self._whole:
            return self._whole._has_reservations()
        return bool(self._reserved)

    def _offer(self, channel: Channel, tokens: int) -> Reservation | None:
        available = self.available + ROUNDING
        price = channel.price
        if channel.paid and price is None and available <= ROUNDING:
            return None

        most = most_cost(channel, tokens)
        if not most or most <= available:
            return Reservation(channel.max_tokens, most)

        # Only an API takes an output cap, and only a priced one gets cheaper by it.
        if not (channel.provider and channel.paid and price and price.output):
            return None
        tokens_too_many = int((most - available) / price.output * 1e6) + 1
        cap = channel.max_tokens - tokens_too_many
        if cap < min(OUTPUT_FLOOR, channel.max_tokens):
            return None
        most = most_cost(channel, tokens, cap)
        return Reservation(cap, most) if most <= available else None
