"""The `pipeline` sections of channels.json and settings.yaml."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NamedTuple

from manyeyes.channels.settings import Settings
from manyeyes.core.fields import Amount, Positive, Table, Text, Texts, Whole, one_of, read_fields, read_table
from manyeyes.core.lookup import Json
from manyeyes.core.places import shipped
from manyeyes.core.problems import bad_input
from manyeyes.documents.config import read_json
from manyeyes.pipeline.tasks.kinds import ROLES, TYPES
from manyeyes.state.queue import DUPLICATE_SECONDS

SAFE = "safe_automatic"
AGGRESSIVE = "aggressive_automatic"
MODES = (SAFE, AGGRESSIVE)


@dataclass(frozen=True)
class PipelineConfig:
    # `load_config` checks the rows of these three tables.
    vendors: Annotated[Mapping[str, tuple[str, ...]], read_table]  # by type, best first
    variants: Annotated[Mapping[str, Mapping[str, str]], read_table]  # by type and vendor, a model id
    roles: Annotated[Mapping[str, str], read_table] = field(default_factory=dict)
    mode: Annotated[str, one_of(MODES)] = SAFE
    max_depth: Whole = 5
    max_turns: Whole = 3
    max_thread: Whole = 50
    max_age_minutes: Positive = 120
    duplicate_seconds: Amount = DUPLICATE_SECONDS
    test_timeout: Positive = 600


class _Layer(NamedTuple):
    """One source of the tables of vendors and variants."""

    tables: Json
    where: str  # for error messages

    def vendors(self) -> Json:
        table = self.tables.get("vendors", {})
        return read_fields(table, dict.fromkeys(TYPES, Texts), f"{self.where}.vendors")

    def variants(self) -> Json:
        table = self.tables.get("variants", {})
        where = f"{self.where}.variants"
        rows = read_fields(table, dict.fromkeys(TYPES, Table), where)

        variants = {}
        for task_type, row in rows.items():
            any_vendor = dict.fromkeys(row, Text)
            variants[task_type] = read_fields(row, any_vendor, f"{where}.{task_type}")
        return variants


def load_config(settings: Settings, channels: Path | None, environ: Mapping[str, str]) -> PipelineConfig:
    """Another registry keeps the shipped choice of vendors, but none of its model ids."""
    shipped_registry = shipped("channels.json")
    registry = channels or shipped_registry
    in_settings = f"{settings.path}: pipeline"

    layers = []  # a later one overrules an earlier one
    if channels:
        shipped_vendors = _read_tables(shipped_registry)["vendors"]
        layers.append(_Layer({"vendors": shipped_vendors}, str(shipped_registry)))
    layers.append(_Layer(_read_tables(registry), f"{registry}: pipeline"))
    values = read_fields(settings.section("pipeline"), PipelineConfig, in_settings)
    layers.append(_Layer(values, in_settings))

    vendors: Json = {}
    variants: Json = {task_type: {} for task_type in TYPES}
    for layer in layers:
        vendors.update(layer.vendors())
        for task_type, models in layer.variants().items():
            variants[task_type].update(models)

    roles = read_fields(values.get("roles", {}), dict.fromkeys(ROLES, Text), f"{in_settings}.roles")
    values.update(vendors=vendors, variants=variants, roles=roles)

    mode = environ.get("MANYEYES_MODE", "").strip()
    if mode:
        values["mode"] = parse_mode(mode, "MANYEYES_MODE")
    return PipelineConfig(**values)


def parse_mode(word: str, source: str) -> str:
    """Takes a mode's whole name, or its first word."""
    typed = word.lower().replace("-", "_")
    for mode in MODES:
        if typed in (mode, mode.removesuffix("_automatic")):
            return mode
    raise bad_input(f"{source} names no mode: '{word}'", f"Choose {SAFE} or {AGGRESSIVE}.")


def _read_tables(registry: Path) -> Json:
    section = read_json(registry).get("pipeline") or {}
    return read_fields(section, {"vendors": Table, "variants": Table}, f"{registry}: pipeline")
