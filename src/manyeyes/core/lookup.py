"""Typed lookups in JSON from outside, where any field may be missing or of the wrong type."""

import json
import math
from typing import Any

Json = dict[str, Any]


def parse_json(text: str) -> Any:
    """The value, or None if the text is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def at(value: Any, *path: str | int) -> Any:
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = at(value, *path)
    return found if isinstance(found, str) else ""


def number_at(value: Any, *path: str | int) -> float | None:
    found = at(value, *path)
    usable = isinstance(found, int | float) and not isinstance(found, bool) and 0 <= found < 1e18
    return float(found) if usable and math.isfinite(found) else None


def count_at(value: Any, *path: str | int) -> int | None:
    found = number_at(value, *path)
    return None if found is None else int(found)


def sum_at(value: Any, *names: str) -> int | None:
    """The sum of sibling counts, or None if none is there."""
    counts = [count for name in names if (count := count_at(value, name)) is not None]
    return sum(counts) if counts else None


def objects_at(value: Any, *path: str | int) -> list[Json]:
    found = at(value, *path)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []
