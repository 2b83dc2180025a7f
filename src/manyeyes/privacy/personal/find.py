"""Finds personal data. All of it holds an at sign or a run of digits, so only those places get a closer look."""

import re
from collections.abc import Iterator
from functools import cache

from manyeyes.privacy.hit import Hit, replace_hits, without_overlaps
from manyeyes.privacy.personal.emails import find_emails
from manyeyes.privacy.personal.labelled_numbers import LabelledNumbers
from manyeyes.privacy.personal.number_shapes import find_ibans, find_shapes
from manyeyes.privacy.personal.phones import find_international

_ROUNDS = 6
_SHORTEST = 6
# Word processors and Chinese, Japanese and Arabic keyboards give other forms of the same characters.
_PLAIN = {
    **dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " "),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2212\uff0d", "-"),
    **dict(zip("＋＠（）．", "+@().", strict=True)),
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0, 0x966, 0x9E6, 0xE50, 0xFF10) for digit in range(10)},
}


@cache
def _digit_run() -> re.Pattern[str]:
    """Four digits or more, joined by punctuation, a few capitals or the name of a month."""
    number = r"(?:[0-9]|[A-Z ()./+-]{1,3}+[0-9]|[年月년월] ?[0-9]|-[A-Za-z]{3}-[0-9]){3,}+"
    month = r"(?: de| of)? (?:tháng [0-9]{1,2} )?[^\W\d_]{3,12}+[.,]?(?: del?)?"
    date = rf"[0-9]?+(?:st|nd|rd|th|er|º|\.)?+(?:,|{month})? (?:19|20)[0-9]{{2}}(?![0-9]|[ ./-][0-9]{{3}})"
    return re.compile(rf"[0-9](?:{number}|{date})")


@cache
def _variant() -> re.Pattern[str]:
    return re.compile(f"[{''.join(_PLAIN)}]")


def find_personal(text: str) -> list[Hit]:
    if not text.isascii():
        text = _variant().sub(lambda found: _PLAIN[found[0]], text)
    hits: list[Hit] = []
    for _ in range(_ROUNDS):  # hiding a value can uncover one that was glued to it
        if not (found := list(_find(text))):
            break
        hits += found
        text = replace_hits(text, found, lambda hit: "\0" * (hit.end - hit.start))
    return without_overlaps(hits) if hits else hits


def _find(text: str) -> Iterator[Hit]:
    if "@" in text:
        yield from find_emails(text)
    labelled = None
    for run in _digit_run().finditer(text):
        start, end = run.span()
        if end - start < _SHORTEST and not _follows_capitals(text, start):
            continue
        labelled = labelled or LabelledNumbers(text)
        if hit := labelled.at(start, end):
            yield hit
        yield from find_ibans(text, start, end)
        yield from find_shapes(text, start, end)
        if text.find("+", max(start - 2, 0), end) >= 0:
            yield from find_international(text, start, end)


def _follows_capitals(text: str, start: int) -> bool:
    before = text[max(start - 2, 0) : start]
    return before.isalpha() and before.isupper()
