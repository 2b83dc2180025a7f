"""Findings from an answer that came as JSON."""

import json
import re
from itertools import islice
from typing import NamedTuple

from manyeyes.answers.claim import Claim
from manyeyes.answers.headings import SEVERITY_WORDS
from manyeyes.core.lookup import is_shallow, without_lone_surrogates
from manyeyes.core.patterns import lazy

_SYNONYMS = {
    "severity": ("severity", "priority", "level", "risk"),
    "title": ("title", "summary", "headline", "issue", "finding", "problem", "message"),
    "path": ("where", "location", "file", "path", "file_path", "filename", "section"),
    "line": ("line", "line_number", "start_line", "line_start"),
    "quote": ("quote", "evidence", "snippet", "excerpt", "code"),
    "why": ("why", "description", "explanation", "reason", "details", "detail", "body", "comment", "text", "impact"),
    "fix": ("fix", "suggestion", "suggested_fix", "recommendation", "remediation", "solution"),
}
_LISTS = ("findings", "issues", "problems", "comments", "results", "bugs")
_START = lazy(r"^[ \t]{0,8}(?=[\[{])", re.MULTILINE)
_LIST_START = lazy(rf'\[|\{{.{{0,2000}}?"(?:{"|".join(_LISTS)})": ?\[', re.DOTALL)
_FINDING_FIELD = lazy(r'"(?:severity|priority|quote|why|fix|description|line)"\s*:', re.IGNORECASE)
_GAP = lazy(r"[\s,]*")
_DECODER = json.JSONDecoder(strict=False)
TRIES = 20


class JsonAnswer(NamedTuple):
    findings: list[Claim]
    unasked: str
    prose: str


def from_json(text: str, channel: str) -> JsonAnswer | None:
    """None if the text holds no JSON in the shape of a review."""
    text = without_lone_surrogates(text)
    for start in (found.end() for found in islice(_START.finditer(text), TRIES)):
        values, end = _values(text, start)
        envelope: dict[str, object] = {}
        items: object = values
        if not values and (opening := _LIST_START.match(text, start)):  # cut off: the whole items are still there
            items, end = _values(text, opening.end())[0] or None, len(text)
        elif values and isinstance(values[0], list):
            items = values[0] if values[0] or not text[:start].strip("`json \n") else None
        elif values and isinstance(values[0], dict) and not _first(values[0], _SYNONYMS["severity"][:1]):
            envelope = {key.casefold(): value for key, value in values[0].items()}
            lists = [envelope.pop(key) for key in _LISTS if isinstance(envelope.get(key), list)]
            items = next(filter(None, lists), []) if lists else None
        if not items and (not values or _FINDING_FIELD.search(text)):  # an empty list, and a finding elsewhere
            continue
        if isinstance(items, list) and (envelope or all(map(_is_finding, items)) or _is_listed(text, start)):
            unasked = _text(envelope.pop("unasked", ""))
            remarks = [value for value in envelope.values() if isinstance(value, str) and " " in value]
            if envelope.get("error") and not items:
                return None
            prose = "\n".join((text[:start], "" if items else "No findings.", *remarks, text[end:]))
            return JsonAnswer([_finding(item, channel, index) for index, item in enumerate(items)], unasked, prose)
    return None


def _is_listed(text: str, start: int) -> bool:
    return text[start] == "{" and bool(_LIST_START.match(text, start))


def _values(text: str, at: int) -> tuple[list[object], int]:
    """The whole objects and arrays that follow one another from here, and where they end."""
    values: list[object] = []
    while (gap := _GAP.match(text, at)) and text.startswith(("{", "["), gap.end()):
        try:
            value, at = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            break
        if not is_shallow(value):
            break
        values.append(value)
    return values, at


def _is_finding(item: object) -> bool:
    return isinstance(item, dict) and bool(_first(item, _SYNONYMS["title"] + _SYNONYMS["why"]))


def _finding(item: object, channel: str, index: int) -> Claim:
    written = json.dumps(item, ensure_ascii=False, indent=2) if isinstance(item, dict) else _text(item)
    part = {name: _first(item, keys) if isinstance(item, dict) else "" for name, keys in _SYNONYMS.items()}
    return Claim(
        channel,
        index,
        severity=SEVERITY_WORDS.get(part["severity"].casefold(), "medium"),
        title=" ".join((part["title"] or part["why"] or written).split()),
        where=":".join(filter(None, (part["path"], part["line"]))),
        quote=part["quote"],
        why=part["why"],
        fix=part["fix"],
        text=written,
    )


def _first(item: dict[str, object], keys: tuple[str, ...]) -> str:
    values = {key.casefold(): value for key, value in item.items()}
    return next(filter(None, (_text(values.get(key)) for key in keys)), "")


def _text(value: object) -> str:
    if isinstance(value, dict):
        return ":".join(map(str, value.values()))
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value).strip()
