"""channels.json with the user's settings laid over it."""

from collections.abc import Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from manyeyes.channels.schema import ROUTES, parse_channel, parse_provider
from manyeyes.channels.settings import Settings
from manyeyes.core import fields
from manyeyes.core.channel import Channel, Provider
from manyeyes.core.lookup import Json
from manyeyes.core.places import shipped
from manyeyes.core.problems import bad_config, nearest
from manyeyes.documents.config import read_json

_TOP = {
    "schema": fields.version(1),
    "prices_as_of": fields.text,
    "providers": fields.mapping,
    "channels": fields.mapping,
    "pipeline": fields.mapping,  # read by pipeline/tasks/config.py
}


@dataclass(frozen=True)
class Registry:
    providers: Mapping[str, Provider]
    channels: Mapping[str, Channel]
    changes: tuple[str, ...] = ()  # what the settings changed
    prices_as_of: str = ""
    custom: bool = False  # from --channels

    def chain(self, name: str) -> list[str]:
        """The channel and every route behind it, in the order in which they are tried."""
        chain, waiting = {}, [name]
        while waiting:
            if (current := waiting.pop()) not in chain:
                chain[current] = True
                waiting += reversed(self.channels[current].fallback)
        return list(chain)


def load_registry(path: Path | None, settings: Settings) -> Registry:
    source = path or shipped("channels.json")
    top = fields.read_fields(read_json(source), _TOP, str(source))
    changes: list[str] = []
    listed = [row for row in top.get("channels", {}).values() if isinstance(row, dict)]
    charging = {str(row["provider"]) for row in listed if "provider" in row and row.get("billing") == "paid"}

    def rows(section: str) -> dict[str, tuple[Json, str]]:
        found = {name: (row, f"{source}: {section}.{name}") for name, row in top.get(section, {}).items()}
        for name, change in settings.section(section).items():
            where = f"{settings.path}: {section}.{name}"
            if not isinstance(change, dict):
                raise bad_config(f"{where}: must be a mapping, such as 'enabled: false'")
            if name in found and isinstance(found[name][0], dict):
                found[name] = _overlaid(found[name][0], change, charging), where
                changes.append(f"{name} ({', '.join(map(str, change))})")
            elif change.keys() & {*ROUTES, "protocol"} and not (path and _lacks_provider(change, top, settings)):
                found[name] = change, where
                changes.append(f"{name} (added)")
            elif not path:  # under --channels, settings for the shipped registry simply do not apply
                raise bad_config(f"{where}: there is none of that name to change. {nearest(name, found)}")
        return found

    providers = {name: parse_provider(name, *row) for name, row in rows("providers").items()}
    channel_rows = rows("channels")
    channels = {name: parse_channel(name, row, providers, where) for name, (row, where) in channel_rows.items()}
    places = {name: where for name, (_, where) in channel_rows.items()}
    _check_names(channels, places)
    _check_fallbacks(channels, places)
    return Registry(providers, channels, tuple(changes), top.get("prices_as_of", ""), custom=path is not None)


def _lacks_provider(row: Json, top: Json, settings: Settings) -> bool:
    return "provider" in row and str(row["provider"]) not in {*top.get("providers", {}), *settings.section("providers")}


def is_called_free(model: str) -> bool:
    return model.endswith((":free", "-free", "/free"))


def may_cost(old_model: str, model: str, *, route_charges: bool) -> bool:
    """Whether a channel that is given an unlisted model can no longer be taken to be free."""
    return (route_charges or is_called_free(old_model)) and not is_called_free(model)


def _overlaid(row: Json, change: Json, charging: set[str]) -> Json:
    """What was true only of the old route or model does not carry over."""
    # A switch that is left blank is no order to flip it.
    change = {name: value for name, value in change.items() if value is not None or not isinstance(row.get(name), bool)}
    changed = {name for name in change if change[name] != row.get(name)}
    stale = set(ROUTES) if change.keys() & set(ROUTES) else set()
    implied: Json = {}
    if changed & set(ROUTES):
        stale |= {"price", "billing"}
    elif "model" in changed:
        stale.add("price")
        charges = str(row.get("provider")) in charging
        if may_cost(str(row.get("model")), str(change["model"]), route_charges=charges):
            implied["billing"] = "paid"
    if "model" in changed and is_called_free(str(change["model"])):
        implied["may_train"] = True
    return {name: value for name, value in row.items() if name not in stale} | implied | change


def _check_names(channels: Mapping[str, Channel], places: Mapping[str, str]) -> None:
    owners: dict[str, str] = {}
    words = [(name, name) for name in channels] + [(alias, c.name) for c in channels.values() for alias in c.aliases]
    for word, name in words:
        if (owner := owners.setdefault(word.lower(), name)) != name:
            kind = "the name" if word == name else "in field 'aliases', the alias"
            raise bad_config(f"{places[name]}: {kind} '{word}' clashes with channel {owner}", "Rename one of them.")


def _check_fallbacks(channels: Mapping[str, Channel], places: Mapping[str, str]) -> None:
    for channel in channels.values():
        for name in channel.fallback:
            if name not in channels:
                detail = f"field 'fallback' names no channel: '{name}'. {nearest(name, channels)}"
                raise bad_config(f"{places[channel.name]}: {detail}")
    try:
        TopologicalSorter({name: channel.fallback for name, channel in channels.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        raise bad_config(f"{places[cycle[0]]}: field 'fallback' makes a cycle: {' -> '.join(cycle)}") from None
