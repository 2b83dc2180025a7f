"""The plan: one seat a model, on the best route that the machine has. Nothing outside it is ever started."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from manyeyes.agents import AGENTS
from manyeyes.channels.machine import Machine
from manyeyes.channels.registry import Registry
from manyeyes.channels.route import apply_route, contradiction
from manyeyes.channels.rules import Barrier, Rules
from manyeyes.channels.selection import Selection, with_models
from manyeyes.core.channel import Channel
from manyeyes.core.problems import Problem, bad_input
from manyeyes.protocols import web_search


class Skip(NamedTuple):
    channel: Channel
    barrier: Barrier
    wanted: bool = True  # the selection asks for it


@dataclass(frozen=True)
class Seat:
    channel: Channel
    standbys: tuple[Channel, ...] = ()
    off: tuple[Skip, ...] = ()  # fallbacks that cannot start
    instead_of: Skip | None = None

    @property
    def routes(self) -> tuple[Channel, ...]:
        return (self.channel, *self.standbys)


@dataclass(frozen=True)
class Plan:
    seats: tuple[Seat, ...]
    skipped: tuple[Skip, ...] = ()
    problems: tuple[Problem, ...] = ()  # channels that were asked for by name and cannot run
    web: bool = False

    @property
    def startable(self) -> dict[str, Channel]:
        return {channel.name: channel for seat in self.seats for channel in seat.routes}


def make_plan(registry: Registry, selection: Selection, machine: Machine) -> Plan:
    selection = apply_route(selection, registry)
    if clash := contradiction(selection.only, selection.skip, registry):
        raise bad_input(f"--only and --skip contradict each other about {clash}", "Give one of the two.")
    registry, set_names = with_models(registry, selection.models)
    rules = Rules(registry, selection, machine, set_names)
    channels = {name: _tuned(channel, selection) for name, channel in registry.channels.items()}
    barriers = {name: barrier for name, channel in channels.items() if (barrier := rules.barrier(channel))}
    chains = _seat_chains(registry, rules, barriers, no_fallback=selection.no_fallback)

    def seat(name: str) -> Seat:
        chain = chains[name]
        behind = [] if selection.no_fallback else [n for n in chain[chain.index(name) + 1 :] if n not in chains]
        return Seat(
            channels[name],
            standbys=tuple(channels[n] for n in behind if n not in barriers),
            off=tuple(Skip(channels[n], barriers[n]) for n in behind if n in barriers),
            instead_of=Skip(channels[chain[0]], barriers[chain[0]]) if chain[0] in barriers else None,
        )

    seats = tuple(seat(name) for name in channels if name in chains)
    shown = Plan(seats).startable
    served = {name: seated for seated, chain in chains.items() for name in chain}

    def why(channel: Channel) -> Barrier:
        if channel.name in barriers:
            return barriers[channel.name]
        if channel.name in served:
            return Barrier(f"another route to the model of {served[channel.name]}")
        return rules.unwanted(channel)

    skipped = tuple(
        Skip(channel, why(channel), name in rules.wanted) for name, channel in channels.items() if name not in shown
    )
    problems = (skip.barrier.problem for skip in skipped if skip.channel.name in rules.pinned - served.keys())
    return Plan(seats, skipped, tuple(problem for problem in problems if problem), selection.web)


def _seat_chains(
    registry: Registry, rules: Rules, barriers: Mapping[str, Barrier], *, no_fallback: bool
) -> dict[str, list[str]]:
    """By the channel that takes each seat, the chain that it belongs to."""
    chains = {name: registry.chain(name) for name in registry.channels if name in rules.wanted}
    seated: dict[str, list[str]] = {}
    covered: set[str] = set()
    for head in sorted(chains, key=lambda name: -len(chains[name])):  # a chain is longer than any chain inside it
        if head in covered and head not in rules.pinned:
            continue
        hands_on = not no_fallback and not (head in barriers and barriers[head].chosen)
        allowed = [name for name in chains[head] if name not in barriers and (hands_on or name in rules.wanted)]
        if head in rules.skipped_by_name and not registry.channels[head].paid:
            # Leaving out a free route is no order to buy the same review.
            covered.update(name for name in chains[head] if registry.channels[name].paid)
            allowed = [name for name in allowed if name not in covered]
        if allowed:
            seated.setdefault(allowed[0], chains[head])
            covered.update(chains[head])
    return seated


def _tuned(channel: Channel, selection: Selection) -> Channel:
    if selection.timeout:
        channel = replace(channel, timeout=selection.timeout)
    if selection.web:
        offered = web_search(channel.provider) if channel.provider else channel.agent and AGENTS[channel.agent].has_web
        channel = replace(channel, web=bool(offered))
    return channel
