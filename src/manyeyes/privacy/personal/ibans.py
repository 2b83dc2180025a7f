"""Finds IBANs that have no label, by their country's length and their check digits."""

import re
from collections.abc import Iterator
from functools import cache

from manyeyes.core.patterns import lazy
from manyeyes.privacy.hit import Hit
from manyeyes.privacy.personal import check_digits
from manyeyes.privacy.personal.number_shapes import NUMBER_START, without_separators

_COUNTRIES_BY_LENGTH = {
    15: "NO",
    16: "BE",
    18: "DK FI FK FO GL NL SD",
    19: "MK SI",
    20: "AT BA EE KZ LT LU MN XK",
    21: "CH HR LI LV",
    22: "BG BH CR DE GB GE IE ME RS VA",
    23: "AE GI IL IQ OM SO TL",
    24: "AD CZ ES MD PK RO SA SE SK TN VG",
    25: "LY PT ST",
    26: "IR IS TR",
    27: "BI DJ FR GR IT MC MR SM",
    28: "AL AZ BY CY DO GT HN HU LB NI PL SV",
    29: "BR EG PS QA UA",
    30: "JO KW MU YE",
    31: "MT SC",
    32: "LC",
    33: "RU",
}
_HEAD = lazy(rf"{NUMBER_START}(?P<country>[A-Za-z]{{2}})\d\d(?!\w{{4}}-)", re.ASCII)  # not the start of a UUID
_HEAD_REACH = 12  # a bank's letters may stand between the head and the run of digits


def find_ibans(text: str, start: int, end: int) -> Iterator[Hit]:
    """Around the run of digits at text[start:end]."""
    for head in _HEAD.finditer(text, max(start - _HEAD_REACH, 0), end):
        pattern = _pattern_for(head["country"].upper())
        if not pattern:
            continue
        match = pattern.match(text, head.start())
        if match and check_digits.iban(without_separators(match[0])):
            yield Hit(*match.span(), "IBAN")


@cache
def _pattern_for(country: str) -> re.Pattern[str] | None:
    for length, countries in _COUNTRIES_BY_LENGTH.items():
        if country in countries.split():
            return re.compile(rf"\w\w(?:[ -]?[^\W_]){{{length - 2}}}(?![^\W_])", re.ASCII)
    return None
