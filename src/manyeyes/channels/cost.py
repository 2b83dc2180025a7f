"""What a plan will probably cost, what it can cost at most, and how to keep it under a limit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from manyeyes.channels.plan import Plan
from manyeyes.core.channel import Channel
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.tokens import most_tokens
from manyeyes.core.wording import dollars

LIKELY_OUTPUT = 4_000  # tokens of a usual review, reasoning included
LIKELY_DEEP_OUTPUT = 10_000
OUTPUT_FLOOR = 4_000  # under a lower cap a review would be cut off, and paid for all the same
WEB_USD = 0.05  # five searches at the dearest usual rate

Load = Mapping[str, Sequence[int]]  # by seat, the likely input tokens of each of its calls


class Estimate(NamedTuple):
    likely: float
    ceiling: float
    limit: float
    by_channel: Mapping[str, float | None]  # the likely cost of each channel that can start; None is unknown
    lowered_to: int | None = None


def likely_cost(channel: Channel, tokens: int) -> float | None:
    if not channel.paid:
        return _search_cost(channel)
    if channel.price is None:
        return None
    output = LIKELY_DEEP_OUTPUT if channel.effort in ("xhigh", "max") else LIKELY_OUTPUT
    return channel.price.of(tokens, min(channel.max_tokens, output)) + _search_cost(channel)


def most_cost(channel: Channel, tokens: int, cap: int | None = None) -> float:
    """For a program, which takes no cap, and for an unknown price, this is only what we can foresee."""
    if not (channel.paid and channel.price and channel.provider):
        return likely_cost(channel, tokens) or 0
    output = min(channel.max_tokens, cap or channel.max_tokens)
    return channel.price.of(most_tokens(tokens), output) + _search_cost(channel)


def fit_budget(plan: Plan, load: Load, limit: float) -> tuple[Plan, Estimate]:
    """Lowers the output caps of the seats until their ceiling fits."""

    def ceiling(cap: int | None = None, *, standbys: bool = False) -> float:
        routes = ((seat, route) for seat in plan.seats for route in (seat.routes if standbys else [seat.channel]))
        return sum(most_cost(route, tokens, cap) for seat, route in routes for tokens in load[seat.channel.name])

    by_channel = {route.name: _total(route, load[seat.channel.name]) for seat in plan.seats for route in seat.routes}
    likely = sum(by_channel[seat.channel.name] or 0 for seat in plan.seats)
    cap = None
    if likely <= limit < ceiling():
        cap = max(seat.channel.max_tokens for seat in plan.seats)
        while cap > OUTPUT_FLOOR and ceiling(cap) > limit:
            cap = max(OUTPUT_FLOOR, cap * 9 // 10)
        plan = replace(plan, seats=tuple(replace(seat, channel=_capped(seat.channel, cap)) for seat in plan.seats))
    most = ceiling(standbys=True)
    return plan, Estimate(likely, most if likely > limit else min(limit, most), limit, by_channel, cap)


def refuse_over_budget(plan: Plan, estimate: Estimate) -> None:
    unpriced = any(estimate.by_channel[seat.channel.name] is None for seat in plan.seats)
    if estimate.likely > estimate.limit or (unpriced and not estimate.limit):
        likely = dollars(estimate.likely if estimate.likely else None)
        detail = f"the likely cost ({likely}) is over --max-cost {estimate.limit:g}"
        raise StopError(Exit.REFUSED, Problem("over_budget", detail))


def _total(channel: Channel, calls: Sequence[int]) -> float | None:
    costs = [likely_cost(channel, tokens) for tokens in calls]
    return None if None in costs else sum(cost or 0 for cost in costs)


def _capped(channel: Channel, cap: int) -> Channel:
    return replace(channel, max_tokens=min(channel.max_tokens, cap)) if channel.paid and channel.price else channel


def _search_cost(channel: Channel) -> float:
    """OpenRouter charges for search on its free models too."""
    billed = channel.paid or (channel.provider is not None and bool(channel.provider.web))
    return WEB_USD if channel.web and billed else 0
