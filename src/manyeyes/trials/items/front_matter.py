"""The YAML between two `---` lines at the top of an item, and the ways in which it goes wrong without a word."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from manyeyes.core.wording import shorten

BLOCK = re.compile(r"\A---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.S | re.M)
_ENTRY = re.compile(r"([\w-]+):(?:\s+(.*))?")
_TEXT_KEYS = ("name", "description", "when_to_use")


class FrontMatter(NamedTuple):
    fields: dict[str, Any]
    body: str
    problems: tuple[str, ...] = ()
    void: bool = False  # there is one, but it cannot be read


def read_front_matter(text: str) -> FrontMatter:
    if not (block := BLOCK.match(text)):
        if re.match(r"\s*---\s*\n[\w-]+:", text):
            why = "has no closing ---" if text.startswith("---") else "must start on the first line"
            return FrontMatter({}, text, (f"its front matter {why}",), void=True)
        return FrontMatter({}, text)
    lines, body = block[1].splitlines(), text[block.end() :]
    keys = Counter(entry[1] for line in lines if (entry := _ENTRY.fullmatch(line)))
    problems = (*_traps(lines), *(f"the key '{key}' stands twice" for key, times in keys.items() if times > 1))
    fields = _parse(block[1])
    if isinstance(fields, dict):
        return FrontMatter(fields, body, problems)
    return FrontMatter({}, body, problems or ("its front matter is not a valid YAML mapping",), void=True)


def _parse(source: str) -> Any:
    try:
        value = yaml.safe_load(source)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    return {} if value is None else value


def _traps(lines: list[str]) -> Iterator[str]:
    key = ""
    for number, line in enumerate(lines):
        if entry := _ENTRY.fullmatch(line):
            key, value = entry[1], entry[2] or ""
        elif key == "paths" and line.lstrip().startswith("- "):
            value = line.lstrip()[2:].strip()
        else:
            continue
        if value.startswith(("[", "{")) and entry and _is_meant_as_collection(key, value, lines[number + 1 :]):
            continue
        if value.startswith(("*", "{", "[", "&", "!")):
            yield f"{key}: {shorten(value, 40)} starts with {value[0]} and needs quotes"
        elif ": " in value.partition(" #")[0] and not value.startswith(("'", '"', "#")):
            yield f"{key}: {shorten(value, 40)} holds a colon and a space, and needs quotes"


def _is_meant_as_collection(key: str, value: str, below: list[str]) -> bool:
    end = next((number for number, line in enumerate(below) if _ENTRY.fullmatch(line)), len(below))
    parsed = _parse("\n".join([value, *below[:end]]))
    return key not in _TEXT_KEYS and isinstance(parsed, list if key == "paths" else (list, dict))
