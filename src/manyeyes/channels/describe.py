"""The plan in words, and as data for diagnostics."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from manyeyes.agents import AGENTS
from manyeyes.channels.cost import OUTPUT_FLOOR, WEB_USD, Estimate, Load
from manyeyes.channels.plan import Plan, Seat
from manyeyes.channels.registry import Registry
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.wording import columns, count, dollars, some_of

MOST_SKIP_LINES = 6
_ABSENT = (" is not set", " is not installed")


def plan_lines(plan: Plan, estimate: Estimate, registry: Registry, load: Load) -> Iterator[str]:
    vendors = {seat.channel.vendor for seat in plan.seats}
    panel = f"{count(len(plan.seats), 'reviewer')} from {count(len(vendors), 'vendor')}"
    yield f"Plan: {panel if vendors else 'nobody can run'}"
    seated = (seat.channel for seat in plan.seats)
    rows = [(c.name, c.model_label, c.vendor, billing(c, estimate), _remarks(c, len(load[c.name]))) for c in seated]
    for seat, row in zip(plan.seats, columns(rows), strict=True):
        yield row
        yield from (f"    {line}" for line in _route_lines(seat, estimate))
    yield from _skip_lines(plan)
    if plan.seats:
        yield from _cost_lines(plan, estimate, registry)
    yield from (f"Note: {note}" for note in _notes(plan, registry))


def billing(channel: Channel, estimate: Estimate) -> str:
    return price_tag(channel.billing, estimate.by_channel.get(channel.name))


def price_tag(billing: str, cost: float | None) -> str:
    """How every plan marks what it may spend."""
    if billing != "paid":
        return billing
    return "PAID, price unknown" if cost is None else f"PAID, about {dollars(cost)}"


def plan_json(plan: Plan) -> list[Json]:
    def row(channel: Channel, action: str, why: str) -> Json:
        return {
            "channel": channel.name,
            "action": action,
            "model": channel.model_label,
            "billing": channel.billing,
            "why": why,
        }

    rows = {}
    for seat in plan.seats:
        why = f"instead of {seat.instead_of.channel.name}" if seat.instead_of else "selected and ready"
        rows[seat.channel.name] = row(seat.channel, "run", why)
        rows |= {c.name: row(c, "standby", f"fallback for {seat.channel.name}") for c in seat.standbys}
    return [*rows.values(), *(row(channel, "skip", barrier.reason) for channel, barrier, _ in plan.skipped)]


def _remarks(channel: Channel, parts: int = 1) -> str:
    size = channel.embedded[0].download_gb if channel.embedded else 0
    remarks = {
        f"in {parts} parts": parts > 1,
        "trains on input": channel.trains_on_input,
        "may train on input": channel.may_train and not channel.trains_on_input,
        "never read": channel.never_read,
        "web search": channel.web,
        f"a one-time download of {f'{size:g} GB' if size else 'unknown size'}": bool(channel.embedded),
    }
    return ", ".join(remark for remark, holds in remarks.items() if holds)


def _route_lines(seat: Seat, estimate: Estimate) -> Iterator[str]:
    if seat.instead_of:
        yield f"instead of {seat.instead_of.channel.name} ({seat.instead_of.barrier.reason})"
    for channel in seat.standbys:
        facts = filter(None, (channel.model_label, billing(channel, estimate), _remarks(channel)))
        yield f"fallback {channel.name}: {', '.join(facts)}"
    if seat.off:
        yield "fallback " + ", ".join(f"{skip.channel.name}: OFF ({skip.barrier.reason})" for skip in seat.off)
    for entry in seat.channel.embedded[1:]:
        yield f"if that cannot be fetched: {entry.model}, {entry.download_gb:g} GB"


def _skip_lines(plan: Plan) -> Iterator[str]:
    """A few lines: first what is half set up or was just refused, then the steps that would add the most."""
    above = {skip.channel.name for seat in plan.seats for skip in seat.off}
    skipped = [skip for skip in plan.skipped if skip.channel.name not in above]
    few = len({skip.barrier.reason for skip in skipped}) <= MOST_SKIP_LINES
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for channel, barrier, wanted in skipped:
        if few or (wanted and channel.enabled):
            groups[barrier.reason, barrier.step].append(channel.name)
    shown = sorted(groups.items(), key=lambda group: (group[0][0].endswith(_ABSENT), -len(group[1])))
    shown = shown if few else shown[: MOST_SKIP_LINES - 1]
    rows = []
    for why, names in shown:
        most_names = 1 if len(names) > 2 and not few else 3
        rows.append((some_of(names, most_names), ": ".join(filter(None, why))))
    if others := len(skipped) - sum(len(names) for _, names in shown):
        rows.append((count(others, "other"), "not set up, not selected, or off: manyeyes channels"))
    if rows:
        yield "Skipped"
        yield from columns(rows)


def _cost_lines(plan: Plan, estimate: Estimate, registry: Registry) -> Iterator[str]:
    unknown = [name for name, cost in estimate.by_channel.items() if cost is None]
    programs = [c.name for c in plan.startable.values() if c.agent or (c.command and c.billing != "free")]
    if estimate.ceiling or estimate.likely:
        dated = f", prices of {registry.prices_as_of}" if registry.prices_as_of else ""
        likely = dollars(estimate.likely) if estimate.likely else "unknown" if unknown else "nothing"
        yield f"Cost: likely {likely}, ceiling {dollars(estimate.ceiling)} (--max-cost {estimate.limit:g}{dated})"
    elif not unknown:
        yield "Cost: no API charges"
    if unknown:
        yield f"Cost: unknown for {some_of(unknown)}; with no price, --max-cost cannot hold it"
    if estimate.lowered_to:
        yield f"  Output caps are lowered to {estimate.lowered_to:,} tokens to fit (the floor is {OUTPUT_FLOOR:,})."
    if programs:
        yield f"  What a CLI spends cannot be capped: {some_of(programs)}."


def _notes(plan: Plan, registry: Registry) -> Iterator[str]:
    counted = [seat.channel for seat in plan.seats if not seat.channel.never_read]
    for vendor, seats in Counter(channel.vendor for channel in counted).most_common(1):
        if seats > 1 and seats * 2 >= len(counted):
            yield f"{vendor} holds {seats} of {len(counted)} seats; its models tend to miss the same things"
    if plan.web:
        if without := [seat.channel.name for seat in plan.seats if not seat.channel.web]:
            yield f"no web search for {some_of(without, 8)}"
        if any(channel.web and channel.paid for channel in plan.startable.values()):
            yield f"search is counted at {dollars(WEB_USD)} a call; the pages that a model reads cannot be capped"
    for agent in (AGENTS[name] for name in dict.fromkeys(c.agent for c in plan.startable.values() if c.agent)):
        if agent.still_sees:
            yield f"{agent.name} can still see {agent.still_sees}"
        if agent.caution:
            yield agent.caution
    if registry.changes:
        yield f"settings.yaml changed {some_of(registry.changes, 6)}"
