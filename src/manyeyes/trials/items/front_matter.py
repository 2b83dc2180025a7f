"""The YAML between two `---` lines at the top of an item, and the mistakes in it that Claude Code does not report."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from manyeyes.core.wording import shorten

FRONT_MATTER = re.compile(
    r"""
    \A --- [ \t]* \r?\n
    (?P<yaml> .*? )
    ^ --- [ \t]* (?: \r?\n | \Z )
    """,
    re.DOTALL | re.MULTILINE | re.VERBOSE,
)
_MEANT_AS_FRONT_MATTER = re.compile(r"\s*---\s*\n[\w-]+:")
_KEY_LINE = re.compile(r"(?P<key>[\w-]+):(?:\s+(?P<value>.*))?")
_TEXT_KEYS = ("name", "description", "when_to_use")
_SPECIAL_IN_YAML = ("*", "{", "[", "&", "!")
_SHOWN_WIDTH = 40


class FrontMatter(NamedTuple):
    fields: dict[str, Any]
    body: str
    problems: tuple[str, ...] = ()
    unreadable: bool = False  # there is front matter, but no field can be read from it


def read_front_matter(text: str) -> FrontMatter:
    block = FRONT_MATTER.match(text)
    if not block:
        return _without_block(text)

    body = text[block.end() :]
    lines = block["yaml"].splitlines()
    problems = (*_missing_quotes(lines), *_repeated_keys(lines))
    fields = _parse_yaml(block["yaml"])
    if isinstance(fields, dict):
        return FrontMatter(fields, body, problems)
    if not problems:
        problems = ("its front matter is not a valid YAML mapping",)
    return FrontMatter({}, body, problems, unreadable=True)


def _without_block(text: str) -> FrontMatter:
    if not _MEANT_AS_FRONT_MATTER.match(text):
        return FrontMatter({}, text)
    if text.startswith("---"):
        problem = "its front matter has no closing ---"
    else:
        problem = "its front matter must start on the first line"
    return FrontMatter({}, text, (problem,), unreadable=True)


def _parse_yaml(source: str) -> Any:
    """The value, which is an empty mapping for an empty text, and None for one that is not YAML."""
    try:
        value = yaml.safe_load(source)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None
    if value is None:
        return {}
    return value


def _repeated_keys(lines: Sequence[str]) -> Iterator[str]:
    keys = Counter[str]()
    for line in lines:
        key_line = _KEY_LINE.fullmatch(line)
        if key_line:
            keys[key_line["key"]] += 1
    for key, times in keys.items():
        if times > 1:
            yield f"the key '{key}' stands twice"


def _missing_quotes(lines: Sequence[str]) -> Iterator[str]:
    """Finds the values, and the entries of `paths`, that YAML does not read as the text that was meant."""
    key = ""
    for number, line in enumerate(lines):
        key_line = _KEY_LINE.fullmatch(line)
        unindented = line.lstrip()
        if key_line:
            key = key_line["key"]
            value = key_line["value"] or ""
            if value.startswith(("[", "{")) and _is_meant_as_collection(key, value, lines[number + 1 :]):
                continue
        elif key == "paths" and unindented.startswith("- "):
            value = unindented.removeprefix("- ").strip()
        else:
            continue

        fault = _why_quotes_are_needed(value)
        if fault:
            yield f"{key}: {shorten(value, _SHOWN_WIDTH)} {fault}"


def _why_quotes_are_needed(value: str) -> str | None:
    if value.startswith(_SPECIAL_IN_YAML):
        return f"starts with {value[0]} and needs quotes"
    if value.startswith(("'", '"', "#")):
        return None
    before_comment, _, _ = value.partition(" #")
    if ": " in before_comment:
        return "holds a colon and a space, and needs quotes"
    return None


def _is_meant_as_collection(key: str, value: str, lines_below: Sequence[str]) -> bool:
    """Whether the value opens a valid list or mapping, under a key that can take one."""
    if key in _TEXT_KEYS:
        return False
    value_lines = [value]
    for line in lines_below:
        if _KEY_LINE.fullmatch(line):
            break
        value_lines.append(line)

    parsed = _parse_yaml("\n".join(value_lines))
    if key == "paths":
        return isinstance(parsed, list)
    return isinstance(parsed, list | dict)
