"""Which channels a word of the user's names: a channel, an alias, a group or a model id."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from manyeyes.channels.registry import Registry
from manyeyes.core.channel import Channel
from manyeyes.core.problems import bad_input, nearest

MatchKind = Literal["name", "model", "group"]

SEE_CHANNELS = "`manyeyes channels` lists the names."

# These resolve in every registry, if only to nothing.
_BUILT_IN_GROUPS: dict[str, Callable[[Channel], bool]] = {
    "cli": lambda channel: bool(channel.agent or channel.command),
    "api": lambda channel: channel.provider is not None,
    "free": lambda channel: channel.billing == "free",
    "paid": lambda channel: channel.paid,
    "subscription": lambda channel: channel.billing == "subscription",
    "local": lambda channel: channel.local,
    "codex": lambda channel: channel.agent == "codex",
    "agy": lambda channel: channel.agent == "agy",
    "claude": lambda channel: channel.agent == "claude" or channel.vendor == "anthropic",
    "spark": lambda channel: "spark" in channel.model,
    "gemini": lambda channel: channel.agent in ("gemini", "agy") or channel.vendor == "google",
}


class NameMatch(NamedTuple):
    kind: MatchKind
    names: list[str]


def resolve(word: str, registry: Registry) -> NameMatch:
    """A name or alias first, then a group, then a model id."""
    key = word.strip().lower()
    by_name = []
    by_agent = []
    by_group = []
    by_model = []
    for name, channel in registry.channels.items():
        if key in own_names(channel):
            by_name.append(name)
        if key == channel.agent:
            by_agent.append(name)
        if _is_in_group(channel, key):
            by_group.append(name)
        if key == channel.model.lower():
            by_model.append(name)

    if by_name:
        return NameMatch("name", by_name)
    if key == "agy":  # its channels are off until named, and this is how people name them
        return NameMatch("model", by_agent)
    if by_group or key in _BUILT_IN_GROUPS:
        return NameMatch("group", by_group)
    if by_model:
        return NameMatch("model", by_model)
    hint = nearest(key, vocabulary(registry))
    raise bad_input(f"there is no channel or group '{word}'. {hint}", SEE_CHANNELS)


def resolve_skipped(word: str, registry: Registry) -> list[str]:
    """Leaving out errs on the wide side: a word that is both a channel and a group drops the group."""
    key = word.strip().lower()
    names = list(resolve(word, registry).names)
    for channel in registry.channels.values():
        if key == "gemini":
            is_related = _BUILT_IN_GROUPS[key](channel)
        else:
            is_related = key == channel.vendor or key in channel.groups
        if is_related:
            names.append(channel.name)
    return names


def all_named(words: Iterable[str], registry: Registry) -> set[str]:
    names = set()
    for word in words:
        names.update(resolve(word, registry).names)
    return names


def all_skipped(words: Iterable[str], registry: Registry) -> set[str]:
    names = set()
    for word in words:
        names.update(resolve_skipped(word, registry))
    return names


def contradiction(wanted: Sequence[str], unwanted: Sequence[str], registry: Registry) -> str:
    """A wanted word of which nothing would be left, or "" if there is none."""
    skipped = all_skipped(unwanted, registry)
    for word in wanted:
        names = resolve(word, registry).names
        if word in unwanted:
            return word
        if names and skipped.issuperset(names):
            return word
    return ""


def vocabulary(registry: Registry) -> set[str]:
    """Every word that resolves, in lower case."""
    words = set(_BUILT_IN_GROUPS)
    for channel in registry.channels.values():
        words.update(own_names(channel))
        words.update(_group_names(channel))
        words.add(channel.model.lower())
    words.discard("")
    return words


def own_names(channel: Channel) -> set[str]:
    """Its name and aliases, in lower case."""
    return {word.lower() for word in (channel.name, *channel.aliases)}


def _group_names(channel: Channel) -> set[str]:
    route = channel.provider.name if channel.provider else channel.agent
    return {word.lower() for word in (channel.vendor, route, *channel.groups) if word}


def _is_in_group(channel: Channel, group: str) -> bool:
    if group in _group_names(channel):
        return True
    return group in _BUILT_IN_GROUPS and _BUILT_IN_GROUPS[group](channel)
