"""Keys, from the environment or from keys.env."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from manyeyes.core.files import write_whole
from manyeyes.core.held import BLANKS, bare, held_values, is_placeholder
from manyeyes.core.patterns import lazy
from manyeyes.core.places import home
from manyeyes.core.problems import bad_config
from manyeyes.documents.config import read_config_text

_LINE = lazy(r"(?i)(?:export\s+|set\s+|\$env:)?([a-z_][a-z0-9_]*)\s*=\s*(.*)")
_QUOTED = lazy(r"""["'“”‘’](.*?)["'“”‘’]\s*;?\s*(?:#.*)?""")


def keys_file() -> Path:
    return home() / "keys.env"


class Keys:
    def __init__(self, environ: Mapping[str, str], stored: Mapping[str, str] | None = None) -> None:
        self._environ, self._stored = environ, stored or {}

    def get(self, name: str) -> str:
        """The environment's value, unless only keys.env has a real one."""
        values = [value for source in (self._environ, self._stored) if (value := bare(source.get(name, "")))]
        return next((value for value in values if not is_placeholder(value)), values[0] if values else "")

    def usable(self, names: Iterable[str]) -> str:
        """The value of the first of these variables that has no flaw."""
        return next((self.get(name) for name in names if not self.flaw(name)), "")

    def flaw(self, name: str) -> str:
        value = self.get(name)
        if not value:
            return "is not set"
        if is_placeholder(value):
            return "is still a placeholder"
        return "" if re.fullmatch(r"[!-~]+", value) else "holds a space or a character that no key has"

    def source(self, name: str) -> str:
        return "environment" if self.get(name) == bare(self._environ.get(name, "")) else "keys.env"

    def held(self, names: Iterable[str] = ()) -> dict[str, str]:
        """Every value that must never leave, with its variable's name."""
        return held_values(
            self._environ, [*((name, self._environ.get(name, "")) for name in names), *self._stored.items()]
        )


def read_keys_file() -> dict[str, str]:
    path = keys_file()
    stored: dict[str, str] = {}
    for number, raw in enumerate(read_config_text(path).split("\n") if path.exists() else [], 1):
        line = raw.strip(BLANKS)
        if not line or line.startswith("#"):
            continue
        if not (found := _LINE.fullmatch(line)):
            raise bad_config(f"{path}, line {number}: expected NAME=value", "Mend or remove that line.")
        name, value = found[1], found[2]
        if quoted := _QUOTED.fullmatch(value):
            value = quoted[1]
        elif value[:1] in set("\"'“‘"):
            raise bad_config(f"{path}, line {number}: the quote is not closed", "Keep the whole key on one line.")
        else:
            value = re.sub(r"(^|\s)#.*", "", value)
        if stored.setdefault(name, bare(value)) != bare(value):
            raise bad_config(f"{path}, line {number}: duplicate key {name}", "Keep one of the two lines.")
    return stored


def store_key(name: str, value: str) -> None:
    """Replaces that variable's line and keeps the others."""
    path = keys_file()
    lines = read_config_text(path).splitlines() if path.exists() else []
    kept = [line for line in lines if not ((found := _LINE.fullmatch(line.strip(BLANKS))) and found[1] == name)]
    write_whole(path.resolve(), "\n".join([*kept, f"{name}={value}", ""]), private=True)
