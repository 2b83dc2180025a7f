"""Holds what the product gives today against what release 089080e gave.

The recordings are in `089080e/`. Something added passes; something removed, renamed or changed fails.
`MANYEYES_RECORD_GOLDEN=1` writes them in place of checking them. Set it only while `src/` is the release's.
"""

import json
import math
import os
from pathlib import Path

RELEASE = Path(__file__).parent / "089080e"
RECORDING = os.environ.get("MANYEYES_RECORD_GOLDEN") == "1"  # read at import, since each test's environment is emptied

ANY_TEXT = "<text>"
ANY_NUMBER = "<number>"


def assert_as_released(name, actual, varying=()):
    """Checks `actual` against the recording `089080e/<name>.json`.

    Text and numbers under a key named in `varying` (times, paths, prose) are recorded as placeholders.
    """
    actual = json.loads(json.dumps(actual))
    if RECORDING:
        record(name, with_placeholders(actual, varying))
    assert_holds(actual, load(name), name)


def assert_holds(actual, released, path="$"):
    """Asserts that every released key is present with the same value, and that lists agree item by item."""
    if isinstance(released, dict):
        assert isinstance(actual, dict), f"{path} was an object, and is now {actual!r}"
        for key, value in released.items():
            assert key in actual, f"{path}.{key} is gone"
            assert_holds(actual[key], value, f"{path}.{key}")
    elif isinstance(released, list):
        assert isinstance(actual, list), f"{path} was a list, and is now {actual!r}"
        assert len(actual) == len(released), f"{path} had {len(released)} items, and is now {actual!r}"
        for index, item in enumerate(released):
            assert_holds(actual[index], item, f"{path}[{index}]")
    else:
        assert _matches(actual, released), f"{path} was {released!r}, and is now {actual!r}"


def load(name):
    return json.loads((RELEASE / f"{name}.json").read_text(encoding="utf-8"))


def record(name, value):
    path = RELEASE / f"{name}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def with_placeholders(value, varying, varies=False):
    """A copy of `value` with a placeholder for each text and number at any depth under a key in `varying`."""
    if isinstance(value, dict):
        return {key: with_placeholders(item, varying, varies or key in varying) for key, item in value.items()}
    if isinstance(value, list):
        return [with_placeholders(item, varying, varies) for item in value]
    if varies and isinstance(value, str):
        return ANY_TEXT
    if varies and _is_number(value):
        return ANY_NUMBER
    return value


def _matches(actual, released):
    if released == ANY_TEXT:
        return isinstance(actual, str)
    if released == ANY_NUMBER:
        return _is_number(actual)
    if _is_number(released):
        return _is_number(actual) and math.isclose(actual, released)
    return type(actual) is type(released) and actual == released


def _is_number(value):
    return isinstance(value, int | float) and not isinstance(value, bool)
