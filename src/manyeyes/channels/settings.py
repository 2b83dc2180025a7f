"""settings.yaml: the user's default flags, and their changes to the registry."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from manyeyes.core import fields
from manyeyes.core.answer import SEVERITIES
from manyeyes.core.fields import Check
from manyeyes.core.lookup import Json
from manyeyes.core.places import home
from manyeyes.core.problems import bad_config
from manyeyes.documents.config import read_yaml


def _terms(value: Any) -> tuple[str, ...]:
    if isinstance(value, str) and "," in value:  # taken for one term, two names would go out unmasked
        raise fields.FieldError('holds a comma: write [Ann Lee, Acme] for two terms, or ["Acme, Inc."] for one')
    return fields.texts(value)


DEFAULT_MAX_COST = 2.0
_DEFAULTS: dict[str, Check] = {
    "max_cost": fields.amount,
    "timeout": fields.positive,
    "pii": fields.one_of(("mask", "send", "refuse")),
    "fail_on": fields.one_of(SEVERITIES),
    **dict.fromkeys(("panel", "system", "out"), fields.text),
    "skip": lambda value: tuple(name for item in fields.texts(value) for name in item.replace(",", " ").split()),
    "mask": _terms,
    **dict.fromkeys(("quorum", "min_reviews"), fields.whole),
    **dict.fromkeys(("allow_training", "no_training", "no_fallback", "local_only", "web", "mask_secrets"), fields.flag),
}
_SECTIONS = ("providers", "channels", "hunt", "pipeline")


@dataclass(frozen=True)
class Settings:
    path: Path
    defaults: Json = field(default_factory=dict)
    sections: dict[str, Json] = field(default_factory=dict)

    def section(self, name: str) -> Json:
        return self.sections.get(name, {})

    def choose(self, name: str, given: Any, otherwise: Any = None) -> Any:
        """The flag if it was given, else the setting, else the built-in default."""
        return self.defaults.get(name, otherwise) if given is None else given

    def max_cost(self, given: float | None) -> float:
        return float(self.choose("max_cost", given, DEFAULT_MAX_COST))


def load_settings() -> Settings:
    path = home() / "settings.yaml"
    if not path.exists():
        # A setting such as local_only must not be lost to a near miss of the name.
        for stray in (home() / "settings.yml", home() / "settings.yaml.txt"):
            if stray.exists():
                raise bad_config(f"{stray} is not read under that name", "Rename it to settings.yaml.")
        return Settings(path)
    data = read_yaml(path)
    checks = _DEFAULTS | dict.fromkeys(_SECTIONS, fields.mapping) | {"schema": fields.version(1)}
    values = fields.read_fields(_as_fields({} if data is None else data, path), checks, str(path))
    sections = {name: values[name] for name in _SECTIONS if name in values}
    return Settings(path, {name: value for name, value in values.items() if name in _DEFAULTS}, sections)


def _as_fields(data: Any, path: Path) -> Any:
    """Flags may be spelled as on the command line, and may stand under `defaults`."""
    if not isinstance(data, dict):
        return data
    nested = data.pop("defaults") if isinstance(data.get("defaults"), dict) else {}
    named: Json = {}
    for spelling, value in (*data.items(), *nested.items()):
        if (name := str(spelling).lstrip("-").replace("-", "_")) in named:
            raise bad_config(f"{path}: duplicate key '{name}'", "Keep one of the two.")
        named[name] = value
    return named
