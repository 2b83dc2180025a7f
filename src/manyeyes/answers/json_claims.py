"""Reads the claims of an answer that came as JSON, although we asked for Markdown."""

import json
import re
from itertools import islice
from typing import NamedTuple

from manyeyes.answers.claim import Claim
from manyeyes.answers.headings import severity_of
from manyeyes.core.lookup import is_shallow, without_lone_surrogates
from manyeyes.core.patterns import lazy

# The keys that models use for each part of a finding, the likeliest first.
_SEVERITY_KEYS = ("severity", "priority", "level", "risk")
_TITLE_KEYS = ("title", "summary", "headline", "issue", "finding", "problem", "message")
_PATH_KEYS = ("where", "location", "file", "path", "file_path", "filename", "section")
_LINE_KEYS = ("line", "line_number", "start_line", "line_start")
_QUOTE_KEYS = ("quote", "evidence", "snippet", "excerpt", "code")
_WHY_KEYS = ("why", "description", "explanation", "reason", "details", "detail", "body", "comment", "text", "impact")
_FIX_KEYS = ("fix", "suggestion", "suggested_fix", "recommendation", "remediation", "solution")
_LIST_KEYS = ("findings", "issues", "problems", "comments", "results", "bugs")

_MOST_STARTS = 20  # places at which we try to read JSON

# The indent before a "[" or "{" that starts a line.
_JSON_START = lazy(r"^[ \t]{0,8}(?=[\[{])", re.MULTILINE)
# All up to the "[" of the findings: that bracket alone, or the start of an object such as `{"findings": [`.
_ANY_LIST_KEY = "|".join(_LIST_KEYS)
_LIST_START = lazy(rf'\[|\{{.{{0,2000}}?"(?:{_ANY_LIST_KEY})": ?\[', re.DOTALL)
# A key that only a finding would have.
_FINDING_KEY = lazy(r'"(?:severity|priority|quote|why|fix|description|line)"\s*:', re.IGNORECASE)
# What stands between two values, up to the next "[" or "{".
_BEFORE_VALUE = lazy(r"[\s,]*+(?=[\[{])")

_DECODER = json.JSONDecoder(strict=False)  # models put raw line breaks into strings


class JsonAnswer(NamedTuple):
    claims: list[Claim]
    unasked: str
    prose: str


class _JsonReview(NamedTuple):
    """JSON that may be a review, and its place in the text."""

    items: list[object]  # one for each finding
    other_fields: dict[str, object]  # of the object around the list, with keys in lower case
    start: int
    end: int


def read_json_answer(text: str, channel: str) -> JsonAnswer | None:
    """None if the text holds no JSON in the shape of a review."""
    text = without_lone_surrogates(text)
    review = _find_review(text)
    if review is None:
        return None
    if review.other_fields.get("error") and not review.items:
        return None

    claims = [_claim(item, channel, index) for index, item in enumerate(review.items)]
    unasked = _as_text(review.other_fields.get("unasked"))
    return JsonAnswer(claims, unasked, _prose_around(review, text))


def _find_review(text: str) -> _JsonReview | None:
    for indent in islice(_JSON_START.finditer(text), _MOST_STARTS):
        candidate = _read_at(text, indent.end())
        if candidate and _is_review(candidate, text):
            return candidate
    return None


def _read_at(text: str, start: int) -> _JsonReview | None:
    """The findings may be an array, an array inside an object, or objects that follow one another."""
    values, end = _whole_values(text, start)
    if not values:
        return _read_cut_off(text, start)

    first = values[0]
    if isinstance(first, list):
        follows_prose = bool(text[:start].strip("`json \n"))
        if not first and follows_prose:  # this "[]" may be part of a sentence
            return None
        return _JsonReview(first, {}, start, end)
    if isinstance(first, dict) and not _text_under(_lower_keys(first), ("severity",)):
        return _read_enclosing_object(_lower_keys(first), start, end)
    return _JsonReview(values, {}, start, end)


def _read_cut_off(text: str, start: int) -> _JsonReview | None:
    """JSON that stops short still holds the items that were written whole."""
    opening = _LIST_START.match(text, start)
    if not opening:
        return None
    items, _ = _whole_values(text, opening.end())
    if not items:
        return None
    return _JsonReview(items, {}, start, len(text))


def _read_enclosing_object(fields: dict[str, object], start: int, end: int) -> _JsonReview | None:
    lists = []
    for key in _LIST_KEYS:
        value = fields.get(key)
        if isinstance(value, list):
            lists.append(value)
            del fields[key]
    if not lists:
        return None

    for items in lists:
        if items:
            return _JsonReview(items, fields, start, end)
    return _JsonReview([], fields, start, end)


def _is_review(candidate: _JsonReview, text: str) -> bool:
    if not candidate.items and _FINDING_KEY.search(text):  # the list is empty, but there is a finding elsewhere
        return False
    if candidate.other_fields:
        return True
    if all(_is_finding(item) for item in candidate.items):
        return True
    # A key such as "findings" says what the items are, even if they are plain strings.
    return text[candidate.start] == "{" and bool(_LIST_START.match(text, candidate.start))


def _is_finding(item: object) -> bool:
    if not isinstance(item, dict):
        return False
    return bool(_text_under(_lower_keys(item), _TITLE_KEYS + _WHY_KEYS))


def _whole_values(text: str, position: int) -> tuple[list[object], int]:
    """The whole objects and arrays that follow one another from here, and where they end."""
    values: list[object] = []
    while True:
        gap = _BEFORE_VALUE.match(text, position)
        if not gap:
            break
        try:
            value, position = _DECODER.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            break
        if not is_shallow(value):
            break
        values.append(value)
    return values, position


def _prose_around(review: _JsonReview, text: str) -> str:
    """The text outside the JSON, and the sentences inside it. An empty list is put into words."""
    parts = [text[: review.start]]
    parts.append("" if review.items else "No findings.")
    for key, value in review.other_fields.items():
        is_sentence = isinstance(value, str) and " " in value
        if is_sentence and key != "unasked":
            parts.append(str(value))
    parts.append(text[review.end :])
    return "\n".join(parts)


def _claim(item: object, channel: str, index: int) -> Claim:
    if isinstance(item, dict):
        fields = _lower_keys(item)
        written = json.dumps(item, ensure_ascii=False, indent=2)
    else:
        fields = {}
        written = _as_text(item)

    why = _text_under(fields, _WHY_KEYS)
    title = _text_under(fields, _TITLE_KEYS) or why or written
    return Claim(
        channel=channel,
        index=index,
        severity=severity_of(_text_under(fields, _SEVERITY_KEYS)),
        title=" ".join(title.split()),
        where=_where(fields),
        quote=_text_under(fields, _QUOTE_KEYS),
        why=why,
        fix=_text_under(fields, _FIX_KEYS),
        text=written,
    )


def _where(fields: dict[str, object]) -> str:
    path = _text_under(fields, _PATH_KEYS)
    line = _text_under(fields, _LINE_KEYS)
    if path and line:
        return f"{path}:{line}"
    return path or line


def _lower_keys(fields: dict[str, object]) -> dict[str, object]:
    return {key.casefold(): value for key, value in fields.items()}


def _text_under(fields: dict[str, object], keys: tuple[str, ...]) -> str:
    """The text under the first of these keys that has any."""
    for key in keys:
        text = _as_text(fields.get(key))
        if text:
            return text
    return ""


def _as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, dict):  # such as {"file": "a.py", "line": 3}
        return ":".join(map(str, value.values()))
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return str(value).strip()
