"""Who plays each role: the type picks a vendor, and the table of variants picks that vendor's model."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from manyeyes.agents import AGENTS
from manyeyes.channels.names import resolve, resolve_skipped
from manyeyes.channels.plan import Seat, make_plan
from manyeyes.channels.registry import Registry
from manyeyes.channels.route import apply_route
from manyeyes.channels.selection import Selection
from manyeyes.channels.set_model import with_models
from manyeyes.core.channel import Channel
from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.engine.context import Context
from manyeyes.pipeline.tasks.config import PipelineConfig
from manyeyes.pipeline.tasks.kinds import ANSWER, roles_of, type_of
from manyeyes.pipeline.tasks.options import TaskOptions
from manyeyes.state.queue import QueuedTask

_ORDER = ("implement", "oversee", "plan", "review", ANSWER)  # with few vendors, the first two differ first
_CHECKS = {"oversee": "implement", "review": "plan"}


def edits_in_place(channel: Channel) -> bool:
    return bool(channel.agent or channel.command)


def can_implement(channel: Channel) -> bool:
    return AGENTS[channel.agent].can_edit if channel.agent else not channel.embedded


def choose_seats(
    entry: QueuedTask,
    roles: Sequence[str],
    options: TaskOptions,
    context: Context,
    config: PipelineConfig,
    *,
    without: Collection[str] = (),
) -> dict[str, Seat]:
    registry = context.registry
    selection = replace(apply_route(options.selection.with_settings(context.settings), registry), route="")
    named = {**config.roles, **options.roles}
    if entry.model:
        named[ANSWER if roles_of(entry) == [ANSWER] else "implement"] = entry.model
    shown = entry.options.get("cast", {})  # a later run starts nothing that the first one did not show
    allowed = {role: {*shown.get(role, registry.channels)} - {*without} for role in roles}
    offers = {role: _offers(role, named.get(role), allowed[role], selection, context) for role in roles}
    cast = _share_out(offers, {role: config.vendors.get(type_of(entry, role), ()) for role in roles})
    kept = {*with_models(registry, selection.models)[1]}
    unwanted = {name for word in selection.skip for name in resolve_skipped(word, registry)}

    def varied(role: str, channel: Channel) -> Channel:
        model = config.variants[type_of(entry, role)].get(channel.vendor)
        chosen = channel.name in kept or (role in named and resolve(named[role], registry).kind != "group")
        return _variant(channel, model, registry, unwanted) if model and not chosen else channel

    routes = {role: [varied(role, channel) for channel in cast[role].routes] for role in roles}
    return {role: Seat(first, tuple(rest)) for role, (first, *rest) in routes.items()}


def _offers(role: str, word: str | None, allowed: set[str], selection: Selection, context: Context) -> list[Seat]:
    if word:
        selection = replace(selection, only=(word,), also=())
    plan = make_plan(context.registry, selection, context.machine)
    chains = [[c for c in seat.routes if (word or not c.never_read) and c.name in allowed] for seat in plan.seats]
    if role == "implement":
        if word and len(chains) == 1 and chains[0] and not can_implement(chains[0][0]):
            detail = f"{chains[0][0].name} cannot be confined to a folder while it edits, so it cannot implement"
            raise bad_input(detail, "Choose another with --role implement=CHANNEL.")
        chains = [list(filter(can_implement, chain)) for chain in chains]
    if seats := [Seat(chain[0], tuple(chain[1:])) for chain in chains if chain]:
        return seats
    barred = [f"{skip.channel.name}: {skip.barrier.reason}" for skip in plan.skipped if word and skip.wanted]
    detail = f"no channel can take the role '{role}'" + (f" ({'; '.join(barred[:3])})" if barred else "")
    raise StopError(Exit.REFUSED, *(plan.problems or [Problem("no_channel", detail)]))


def _share_out(offers: Mapping[str, list[Seat]], liked: Mapping[str, Sequence[str]]) -> dict[str, Seat]:
    cast = {role: seats[0] for role, seats in offers.items() if len(seats) == 1}

    def badness(role: str, channel: Channel) -> tuple[int, ...]:
        others = {other: seat.channel for other, seat in cast.items()}
        checked, vendors = others.get(_CHECKS.get(role, "")), liked[role]
        return (
            bool(checked and checked.vendor == channel.vendor),
            bool(checked and checked.name == channel.name),
            sum(other.vendor == channel.vendor for other in others.values()),
            vendors.index(channel.vendor) if channel.vendor in vendors else len(vendors),
            any(channel.vendor in liked[other] for other in offers if other not in cast),
            channel.paid,
        )

    for role in (role for role in _ORDER if role in offers and role not in cast):
        cast[role] = min(offers[role], key=lambda seat: badness(role, seat.channel))
    return cast


def _variant(channel: Channel, model: str, registry: Registry, unwanted: set[str]) -> Channel:
    """The channel as it is, where its route lacks the model or the change would cost money or privacy."""
    listed = [c for c in registry.channels.values() if model in (c.model, c.model.rpartition("/")[2])]
    here = next((c for c in listed if (c.provider, c.agent) == (channel.provider, channel.agent)), None)
    offered = here or not listed or (channel.agent and channel.billing == "subscription")
    if channel.command or channel.embedded or not offered or any(c.name in unwanted for c in listed):
        return channel
    other = with_models(registry, (f"{channel.name}={here.model if here else model}",))[0].channels[channel.name]
    if other.paid > channel.paid or other.trains_on_input > channel.trains_on_input:
        return channel
    return replace(other, timeout=channel.timeout, web=channel.web)
