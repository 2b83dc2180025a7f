"""Typed lookups in JSON from outside, where any field may be missing or of the wrong type."""

import json
import math
from typing import Any

from manyeyes.core.patterns import lazy

Json = dict[str, Any]

MOST_DEPTH = 100  # far below where writing the value out again would overflow the stack
_SURROGATE_ESCAPE = lazy(r"(?i)(\\\\|\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2})|\\ud[89a-f][\da-f]{2}")


def _finite(number: str) -> float | None:
    return value if math.isfinite(value := float(number)) else None


_DECODER = json.JSONDecoder(parse_float=_finite, parse_constant=_finite)


def parse_json(text: str) -> Any:
    """The value, or None if the text is not JSON. It can always be written again, as strict JSON in UTF-8."""
    try:
        value = _DECODER.decode(without_lone_surrogates(text))
    except (ValueError, RecursionError):
        return None
    return value if text.count("[") + text.count("{") < MOST_DEPTH or is_shallow(value) else None


def without_lone_surrogates(text: str) -> str:
    """JSON can spell half a character, which UTF-8 cannot hold."""
    if "\\ud" not in text and "\\uD" not in text:
        return text
    return _SURROGATE_ESCAPE.sub(lambda found: found[1] or "\\ufffd", text)


def is_shallow(value: Any) -> bool:
    level = [value]
    for _ in range(MOST_DEPTH):
        holders = {id(each): each for each in level if isinstance(each, dict | list)}.values()
        if not (level := [item for each in holders for item in (each.values() if isinstance(each, dict) else each)]):
            return True
    return False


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
