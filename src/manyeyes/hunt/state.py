"""The folder in which hunts keep their state, and what to do about a file there that cannot be used."""

from pathlib import Path
from typing import TypeVar

import msgspec

from manyeyes.core.places import home
from manyeyes.core.problems import Problem
from manyeyes.state.store import DamagedError

Stored = TypeVar("Stored")


def hunt_home() -> Path:
    return home() / "hunt"


def decode_stored(document: object, shape: type[Stored], path: Path) -> Stored:
    """Raises OSError if what was read from `path` has another shape."""
    try:
        return msgspec.convert(document, shape)
    except msgspec.ValidationError:
        raise DamagedError(f"{path} is damaged") from None


def state_problem(error: OSError) -> Problem:
    fix = "Make room or mend the permissions; a damaged file can be deleted."
    return Problem("disk", f"the hunt's state cannot be used: {error}", fix=fix)
