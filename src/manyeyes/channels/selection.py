"""The user's choice of channels, and what each of their words names."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from manyeyes.channels.overlay import is_called_free, may_cost
from manyeyes.channels.registry import Registry
from manyeyes.channels.settings import DEFAULT_PANEL, Settings
from manyeyes.core.channel import Channel, EmbeddedModel
from manyeyes.core.problems import bad_input, nearest

PANELS = ("free", "cheap", "standard")

_GROUPS: dict[str, Callable[[Channel], bool]] = {
    "cli": lambda channel: bool(channel.agent or channel.command),
    "api": lambda channel: channel.provider is not None,
    "free": lambda channel: channel.billing == "free",
    "paid": lambda channel: channel.paid,
    "subscription": lambda channel: channel.billing == "subscription",
    "local": lambda channel: channel.local,
}
# These resolve in every registry, if only to nothing.
_FAMILIES: dict[str, Callable[[Channel], bool]] = {
    "codex": lambda channel: channel.agent == "codex",
    "agy": lambda channel: channel.agent == "agy",
    "claude": lambda channel: channel.agent == "claude" or channel.vendor == "anthropic",
    "spark": lambda channel: "spark" in channel.model,
    "gemini": lambda channel: channel.agent in ("gemini", "agy") or channel.vendor == "google",
}


@dataclass(frozen=True)
class Selection:
    panel: str = ""
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    also: tuple[str, ...] = ()  # beside the panel, as in the route "X instead of Y"
    models: tuple[str, ...] = ()  # CHANNEL=MODEL
    route: str = ""
    no_fallback: bool = False
    no_training: bool = False
    allow_training: bool = False
    local_only: bool = False
    web: bool = False
    timeout: float | None = None
    default_panel: str = DEFAULT_PANEL
    default_skip: tuple[str, ...] = ()  # from the settings; a name on the command line overrules it
    within: tuple[str, ...] | None = None  # a resumed round starts nothing that its first plan did not show

    def with_settings(self, settings: Settings) -> "Selection":
        switches = ("no_fallback", "no_training", "allow_training", "local_only", "web")
        return replace(
            self,
            timeout=settings.choose("timeout", self.timeout),
            default_panel=settings.choose("panel", None, DEFAULT_PANEL),
            default_skip=settings.choose("skip", None, ()),
            **{name: settings.choose(name, getattr(self, name) or None, False) for name in switches},
        )


class Match(NamedTuple):
    kind: Literal["name", "model", "group"]
    names: list[str]


def resolve(word: str, registry: Registry) -> Match:
    """A name or alias first, then a group, then a model id."""
    key, channels = word.strip().lower(), registry.channels.values()
    if names := [c.name for c in channels if key in (c.name.lower(), *map(str.lower, c.aliases))]:
        return Match("name", names)
    if key == "agy":  # it is off until named, and this is its name
        return Match("model", [c.name for c in channels if c.agent == key])
    test = _GROUPS.get(key) or _FAMILIES.get(key)
    names = [c.name for c in channels if key in _labels(c) or (test and test(c))]
    if names or test:
        return Match("group", names)
    if names := [c.name for c in channels if key == c.model.lower()]:
        return Match("model", names)
    raise bad_input(f"there is no channel or group '{word}'. {nearest(key, vocabulary(registry))}", _SEE_CHANNELS)


def resolve_skipped(word: str, registry: Registry) -> list[str]:
    """Leaving out errs on the wide side: a word that is both a channel and a group drops the group."""
    key = word.strip().lower()
    family = _FAMILIES["gemini"] if key == "gemini" else lambda channel: key in (channel.vendor, *channel.groups)
    return [*resolve(word, registry).names, *(c.name for c in registry.channels.values() if family(c))]


def vocabulary(registry: Registry) -> set[str]:
    words = {word for c in registry.channels.values() for word in (c.name, c.model, *c.aliases, *_labels(c))}
    return {word.lower() for word in (*words, *_GROUPS, *_FAMILIES) if word}


def with_models(registry: Registry, models: tuple[str, ...]) -> tuple[Registry, list[str]]:
    """The registry after --set, and the channels that it named."""
    channels, named = dict(registry.channels), []
    for assignment in models:
        word, _, model = (part.strip() for part in assignment.partition("="))
        if not word or not model or model.startswith("-"):
            raise bad_input(f"--set takes CHANNEL=MODEL, not '{assignment}'")
        names = resolve(word, registry).names
        if len(names) != 1:
            raise bad_input(f"--set needs one channel, and '{word}' names {len(names)}", _SEE_CHANNELS)
        channels[names[0]] = _with_model(channels[names[0]], model, registry)
        named += names
    return replace(registry, channels=channels), named


def _with_model(channel: Channel, model: str, registry: Registry) -> Channel:
    if channel.command:
        raise bad_input(f"--set cannot change {channel.name}: a command chooses its own model")
    if channel.embedded:
        listed_model = next((entry for entry in channel.embedded if entry.model == model), EmbeddedModel(model))
        return replace(channel, embedded=(listed_model,))
    route = (channel.provider, channel.agent, model)
    listed = next((c for c in (channel, *registry.channels.values()) if (c.provider, c.agent, c.model) == route), None)
    if listed:
        return replace(channel, **{fact: getattr(listed, fact) for fact in _FACTS_OF_A_MODEL})
    charges = any(c.paid and c.provider and c.provider == channel.provider for c in registry.channels.values())
    return replace(
        channel,
        model=model,
        price=None,
        billing="paid" if may_cost(channel.model, model, route_charges=charges) else channel.billing,
        may_train=channel.may_train or is_called_free(model),
        vendor=_vendor(channel, model, registry),
    )


def _vendor(channel: Channel, model: str, registry: Registry) -> str:
    """A gateway's ids begin with the vendor, as in "google/gemma"."""
    prefix, slash, _ = model.partition("/")
    if not (slash and channel.provider and "/" in channel.model) or channel.model.startswith(f"{prefix}/"):
        return channel.vendor
    return next((c.vendor for c in registry.channels.values() if c.model.startswith(f"{prefix}/")), prefix.lower())


def _labels(channel: Channel) -> set[str]:
    route = channel.provider.name if channel.provider else channel.agent
    return {word.lower() for word in (channel.vendor, route, *channel.groups) if word}


_FACTS_OF_A_MODEL = (
    *("model", "vendor", "billing", "price", "context_tokens", "effort"),
    *("trains_on_input", "may_train", "quota_group"),
)
_SEE_CHANNELS = "`manyeyes channels` lists the names."
