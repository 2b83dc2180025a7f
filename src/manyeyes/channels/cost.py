"""What a plan will probably cost, what it can cost at most, and how to keep it under a limit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from manyeyes.channels.plan import Plan, Seat
from manyeyes.core.channel import Channel
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.tokens import most_tokens
from manyeyes.core.wording import dollars

LIKELY_OUTPUT = 4_000  # tokens of a usual review, reasoning included
LIKELY_DEEP_OUTPUT = 10_000
OUTPUT_FLOOR = 4_000  # under a lower cap a review would be cut off, and paid for all the same
WEB_USD = 0.05  # five searches at the dearest usual rate

_DEEP_EFFORTS = ("xhigh", "max")

Load = Mapping[str, Sequence[int]]  # by seat, the likely input tokens of each of its calls


class Estimate(NamedTuple):
    likely: float
    ceiling: float
    limit: float
    by_channel: Mapping[str, float | None]  # the likely cost of each channel that can start; None is unknown
    lowered_to: int | None = None  # the output cap, if it was lowered to fit the limit


def likely_cost(channel: Channel, tokens: int) -> float | None:
    """The cost of a usual call with that many input tokens, or None if the price is unknown."""
    if not channel.paid:
        return _search_cost(channel)
    if channel.price is None:
        return None
    usual_output = LIKELY_DEEP_OUTPUT if channel.effort in _DEEP_EFFORTS else LIKELY_OUTPUT
    output = min(channel.max_tokens, usual_output)
    return channel.price.of(tokens, output) + _search_cost(channel)


def most_cost(channel: Channel, tokens: int, cap: int | None = None) -> float:
    """For a program, which takes no cap, and for an unknown price, this is only what we can foresee."""
    if not (channel.paid and channel.price and channel.provider):
        return likely_cost(channel, tokens) or 0
    output = min(channel.max_tokens, cap or channel.max_tokens)
    return channel.price.of(most_tokens(tokens), output) + _search_cost(channel)


def fit_budget(plan: Plan, load: Load, limit: float) -> tuple[Plan, Estimate]:
    """Lowers the output caps of the seats until their ceiling fits."""
    by_channel = {}
    for seat in plan.seats:
        for route in seat.routes:
            by_channel[route.name] = _likely_total(route, load[seat.channel.name])
    likely = sum(by_channel[seat.channel.name] or 0 for seat in plan.seats)

    cap = None
    if likely <= limit < _ceiling(plan, load):
        cap = _cap_that_fits(plan, load, limit)
        plan = replace(plan, seats=tuple(_capped(seat, cap) for seat in plan.seats))

    ceiling = _ceiling(plan, load, with_standbys=True)
    if likely <= limit:  # the plan may run, and then the limit holds it
        ceiling = min(limit, ceiling)
    return plan, Estimate(likely=likely, ceiling=ceiling, limit=limit, by_channel=by_channel, lowered_to=cap)


def refuse_over_budget(plan: Plan, estimate: Estimate) -> None:
    has_unknown_price = any(estimate.by_channel[seat.channel.name] is None for seat in plan.seats)
    if estimate.likely > estimate.limit or (has_unknown_price and estimate.limit == 0):
        likely = dollars(estimate.likely or None)
        detail = f"the likely cost ({likely}) is over --max-cost {estimate.limit:g}"
        raise StopError(Exit.REFUSED, Problem("over_budget", detail))


def _likely_total(channel: Channel, calls: Sequence[int]) -> float | None:
    costs = []
    for tokens in calls:
        cost = likely_cost(channel, tokens)
        if cost is None:
            return None
        costs.append(cost)
    return sum(costs)


def _ceiling(plan: Plan, load: Load, cap: int | None = None, *, with_standbys: bool = False) -> float:
    costs = []
    for seat in plan.seats:
        routes = seat.routes if with_standbys else (seat.channel,)
        for route in routes:
            for tokens in load[seat.channel.name]:
                costs.append(most_cost(route, tokens, cap))
    return sum(costs)


def _cap_that_fits(plan: Plan, load: Load, limit: float) -> int:
    """Comes down a tenth at a time, and stops at the floor even if that does not fit."""
    cap = max(seat.channel.max_tokens for seat in plan.seats)
    while cap > OUTPUT_FLOOR and _ceiling(plan, load, cap) > limit:
        cap = max(OUTPUT_FLOOR, cap * 9 // 10)
    return cap


def _capped(seat: Seat, cap: int) -> Seat:
    channel = seat.channel
    if not (channel.paid and channel.price):
        return seat
    capped = replace(channel, max_tokens=min(channel.max_tokens, cap))
    return replace(seat, channel=capped)


def _search_cost(channel: Channel) -> float:
    if not channel.web:
        return 0
    # OpenRouter charges for search on its free models too.
    has_own_search = channel.provider is not None and bool(channel.provider.web)
    if channel.paid or has_own_search:
        return WEB_USD
    return 0
