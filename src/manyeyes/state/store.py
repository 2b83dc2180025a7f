"""A small versioned JSON file that concurrent runs may update."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from manyeyes.core.files import write_whole
from manyeyes.core.lookup import Json, count_at, parse_json
from manyeyes.core.places import home
from manyeyes.state.locks import exclusive

SCHEMA = 1
LOCK_SECONDS = 10


class Store:
    """Every method raises OSError if the file cannot be used."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def named(cls, name: str) -> "Store":
        return cls(home() / "state" / f"{name}.json")

    def read(self) -> Json:
        try:
            data = parse_json(self.path.read_text("utf-8", "replace"))
        except (FileNotFoundError, NotADirectoryError):
            return {}
        if not isinstance(data, dict):
            raise DamagedError(f"{self.path} is damaged")
        if (count_at(data, "schema") or 0) > SCHEMA:
            raise OSError(f"{self.path} was written by a newer manyeyes")
        return {name: value for name, value in data.items() if name != "schema"}

    def write(self, data: Json) -> None:
        write_whole(self.path, json.dumps({"schema": SCHEMA, **data}), private=True)

    @contextmanager
    def update(self) -> Iterator[Json]:
        with exclusive(self.path.with_suffix(".lock"), wait=LOCK_SECONDS):
            try:
                data = self.read()
            except DamagedError:
                self.path.replace(self.path.with_suffix(".damaged"))
                data = {}
            yield data
            self.write(data)


class DamagedError(OSError):
    pass
