"""Checks for the fields of a configuration file. An error names the field and never repeats its value."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any

from manyeyes.core.lookup import is_shallow
from manyeyes.core.problems import bad_config, nearest

Check = Callable[[Any], Any]
LARGEST = 10**15


class FieldError(ValueError):
    pass


def read_fields(data: Any, checks: Mapping[str, Check], where: str) -> dict[str, Any]:
    """The checked values. `where` is the file and the path to this mapping; a null field counts as absent."""
    if not isinstance(data, dict):
        raise bad_config(f"{where}: must be a mapping of fields to values")
    values = {}
    for name, value in data.items():
        if name == "note":  # JSON has no comments
            continue
        if name not in checks:
            raise bad_config(f"{where}: unknown field '{name}'. {nearest(name, checks)}")
        try:
            if value is not None:
                values[name] = checks[name](value)
        except FieldError as error:
            raise bad_config(f"{where}: field '{name}' {error}") from None
    return values


def text(value: Any) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise FieldError("must be text; put it in quotes")
    return value.strip()


def flag(value: Any) -> bool:
    if not isinstance(value, bool):
        raise FieldError("must be true or false")
    return value


def amount(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < LARGEST:
        raise FieldError("must be a number, 0 or more")
    return float(value)


def positive(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < LARGEST:
        raise FieldError("must be a number above 0")
    return float(value)


def whole(value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value < LARGEST:
        raise FieldError("must be a whole number, 1 or more")
    return value


def texts(value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) and "\0" not in item for item in items):
        raise FieldError("must be a list of texts")
    return tuple(items)


def mapping(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict) or not all(isinstance(name, str) for name in value):
        raise FieldError("must be a mapping of names to values")
    if not is_shallow(value):
        raise FieldError("is nested too deeply, or holds itself")
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise FieldError("holds a date, an endless number or a tagged value; put it in quotes") from None
    return value


def one_of(choices: Collection[str]) -> Check:
    def check(value: Any) -> str:
        if not isinstance(value, str) or value.strip() not in choices:
            raise FieldError(f"has an unknown value. {nearest(value, choices)}")
        return value.strip()

    return check


def version(newest: int) -> Check:
    def check(value: Any) -> int:
        if whole(value) > newest:
            raise FieldError(f"is {value}, but this manyeyes reads up to {newest}; update manyeyes")
        return int(value)

    return check
