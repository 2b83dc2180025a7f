"""The `pipeline` sections of channels.json and settings.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from manyeyes.channels.settings import Settings
from manyeyes.core import fields
from manyeyes.core.lookup import Json
from manyeyes.core.places import shipped
from manyeyes.core.problems import bad_input
from manyeyes.documents.config import read_json
from manyeyes.pipeline.tasks.kinds import ROLES, TYPES
from manyeyes.state.queue import DUPLICATE_SECONDS

SAFE, AGGRESSIVE = MODES = ("safe_automatic", "aggressive_automatic")
_TABLES: dict[str, fields.Check] = dict.fromkeys(("vendors", "variants"), fields.mapping)
_SETTINGS: dict[str, fields.Check] = {
    "mode": fields.one_of(MODES),
    "roles": fields.mapping,
    **dict.fromkeys(("max_depth", "max_turns", "max_thread"), fields.whole),
    **dict.fromkeys(("max_age_minutes", "test_timeout"), fields.positive),
    "duplicate_seconds": fields.amount,
}


@dataclass(frozen=True)
class PipelineConfig:
    vendors: Mapping[str, tuple[str, ...]]  # by type, best first
    variants: Mapping[str, Mapping[str, str]]  # by type and vendor, a model id
    roles: Mapping[str, str] = field(default_factory=dict)
    mode: str = SAFE
    max_depth: int = 5
    max_turns: int = 3
    max_thread: int = 50
    max_age_minutes: float = 120
    duplicate_seconds: float = DUPLICATE_SECONDS
    test_timeout: float = 600


def load_config(settings: Settings, channels: Path | None, environ: Mapping[str, str]) -> PipelineConfig:
    """Another registry keeps the shipped choice of vendors, but none of its model ids."""
    ours, where = shipped("channels.json"), f"{settings.path}: pipeline"
    layers = [({"vendors": _tables(ours)["vendors"]}, str(ours))] if channels else []
    layers.append((_tables(channels or ours), f"{channels or ours}: pipeline"))
    values = fields.read_fields(settings.section("pipeline"), _SETTINGS | _TABLES, where)
    vendors: Json = {}
    variants: Json = {name: {} for name in TYPES}
    for layer, place in (*layers, (values, where)):
        vendors |= _by_type(layer, "vendors", fields.texts, place)
        for name, row in _by_type(layer, "variants", fields.mapping, place).items():
            variants[name] |= fields.read_fields(row, dict.fromkeys(row, fields.text), f"{place}.variants.{name}")
    roles = fields.read_fields(values.get("roles", {}), dict.fromkeys(ROLES, fields.text), f"{where}.roles")
    if mode := environ.get("MANYEYES_MODE", "").strip():
        values["mode"] = parse_mode(mode, "MANYEYES_MODE")
    values |= {"vendors": vendors, "variants": variants, "roles": roles}
    return PipelineConfig(**values)


def parse_mode(word: str, source: str) -> str:
    for mode in MODES:
        if word.lower().replace("-", "_") in (mode, mode.partition("_")[0]):
            return mode
    raise bad_input(f"{source} names no mode: '{word}'", f"Choose {SAFE} or {AGGRESSIVE}.")


def _tables(path: Path) -> Json:
    return fields.read_fields(read_json(path).get("pipeline") or {}, _TABLES, f"{path}: pipeline")


def _by_type(layer: Json, table: str, check: fields.Check, where: str) -> Json:
    return fields.read_fields(layer.get(table, {}), dict.fromkeys(TYPES, check), f"{where}.{table}")
