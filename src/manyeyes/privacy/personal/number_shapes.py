"""Numbers that need no label: their layout, and their check digit where they have one, give them away."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from manyeyes.privacy.hit import Hit
from manyeyes.privacy.personal import check_digits as check

# A number is whole when it is no part of a longer word, decimal, version or dash-joined id.
START = r"(?:(?<![A-Za-z0-9])(?<![0-9][.+/-])(?<![0-9][A-Fa-f]-)|(?<=\\[nrt]))"
END = r"(?![A-Za-z0-9]|[.-][0-9]|-[a-f][0-9a-f]{3})"

_MMDD = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_DDMM = r"(?:0[1-9]|[12]\d|3[01])(?:0[1-9]|1[0-2])"
_ALONE = r"(?<!\d )(?:{})(?! \d+(?![\d/]))"  # not some columns of a table; a card's expiry may follow
_ISSUERS = (
    r"4\d{15}|(?:5[1-5]|2[3-6]|22(?=[02-9])|27(?=[0-2])|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12}|62\d{17}"
    r"|(?:50|5[6-8]|6[37])\d{14}"
)
_IBAN_COUNTRIES = {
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


def is_card(number: str) -> bool:
    return bool(re.fullmatch(_ISSUERS, number)) and check.luhn(number)


def _is_unlabelled_card(number: str) -> bool:
    return int(number).bit_count() > 6 and (int(number) + 1).bit_count() > 6 and is_card(number)  # not 2**52


_SHAPES: tuple[tuple[str, str, Callable[[str], bool]], ...] = (
    ("CARD", r"[2-6]\d{13,18}", _is_unlabelled_card),
    ("CARD", _ALONE.format(r"[2-6]\d{3}(?:(?: \d{4}){3}| \d{6} \d{4,5})|62\d\d(?: \d{4}){3} \d{3}"), is_card),
    ("CARD", r"[2-6]\d{3}(?:(?:-\d{4}){3}|-\d{6}-\d{4,5})", is_card),
    ("SSN", r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}", bool),
    ("NATIONAL_ID", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", check.belgium),
    ("NATIONAL_ID", r"\d{3}\.\d{3}\.\d{3}-\d\d", check.brazil),
    ("NATIONAL_ID", r"\d\d?\.\d{3}\.\d{3}-[\dkK]", check.chile),
    ("NATIONAL_ID", rf"[1-8]\d{{5}}(?:19|20)\d\d{_MMDD}\d{{3}}[\dXx]", check.china),
    ("NATIONAL_ID", rf"{_DDMM}\d\d[-A]\d{{3}}[\dA-Y]", check.finland),
    ("NATIONAL_ID", r"[12] ?\d\d ?(?:0[1-9]|1[0-2]) ?(?:\d\d|2[AB]) ?\d{3} ?\d{3} ?\d\d", check.france),
    ("NATIONAL_ID", r"\d{3}-\d{3}-\d{3}[ -]\d\d", check.russia),
    ("NATIONAL_ID", r"[STFG]\d{7}[A-Z]", check.singapore),
    ("NATIONAL_ID", r"(?:[XYZ]-?\d{7}|(?!\d{8}[TLFDZ])\d{8})-?[A-Z]", check.spain),  # not a date, nor a C literal
    ("NATIONAL_ID", rf"\d\d{_MMDD}-\d{{4}}", check.sweden),
    ("NATIONAL_ID", r"756\.\d{4}\.\d{4}\.\d\d", check.switzerland),
    ("NATIONAL_ID", r"[A-Z][12]\d{8}", check.taiwan),
    ("NATIONAL_ID", r"[1-8][ -]\d{4}[ -]\d{5}[ -]\d\d[ -]\d", check.thailand),
    ("NATIONAL_ID", r"(?![A-F]{2}\d{6})[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]", bool),  # UK
    ("NATIONAL_ID", r"[A-Z]{6}\d\d[ABCDEHLMPRST][0-7]\d[A-Z]\d{3}[A-Z]", bool),  # Italy
    ("NATIONAL_ID", rf"[A-Z]{{4}}\d\d{_MMDD}[HM][A-Z]{{5}}[A-Z\d]\d", bool),  # Mexico
    ("NATIONAL_ID", rf"\d\d{_MMDD}-[1-4]\d{{6}}", bool),  # South Korea
    ("NATIONAL_ID", r"[A-Z]{3}P[A-Z]\d{4}[A-Z]", bool),  # India
    ("NATIONAL_ID", r"[A-Z]{1,2}\d{6}\([\dA]\)", bool),  # Hong Kong
    ("NATIONAL_ID", r"[1-7]\d{4}-\d{7}-\d", bool),  # Pakistan
    ("NATIONAL_ID", r"784-(?:19|20)\d\d-\d{7}-\d", bool),  # United Arab Emirates
    ("PHONE", r"(?:1[ -])?\([2-9]\d\d\) ?\d{3}[ .-]\d{4}", bool),  # North America
    ("PHONE", r"(?:1-)?[2-9]\d\d-\d{3}-\d{4}|[2-9]\d\d\.[2-9]\d\d\.\d{4}", bool),
    ("PHONE", _ALONE.format(r"0[1-9](?: \d\d){4}|0[1-9](?:\.\d\d){4}"), lambda number: number[2:4] != "0" + number[3]),
    ("PHONE", _ALONE.format(r"07\d{3} \d{3} ?\d{3}|02\d \d{4} \d{4}|04\d\d \d{3} \d{3}|01[5-7]\d[ /]\d{7,8}"), bool),
    ("PHONE", r"8 ?\(\d{3}\) ?\d{3}-\d\d-\d\d|8[ -]9\d\d[ -]\d{3}-\d\d-\d\d", bool),  # Russia
    ("PHONE", r"\(0\d{1,4}\) ?\d{3,4}[ -]?\d{3,4}|\(\d\d\) ?9\d{4}-\d{4}", bool),
    ("PHONE", r"(?:0[1789]0|1[3-9]\d)-\d{4}-\d{4}", bool),  # Japan, South Korea and China
)


@cache
def _any_shape() -> re.Pattern[str]:
    shapes = "|".join(f"({shape})" for _, shape, _ in _SHAPES)
    return re.compile(rf"(?=[\dA-Z(]){START}(?:{shapes}){END}", re.ASCII)


@cache
def _iban_start() -> re.Pattern[str]:
    return re.compile(rf"{START}([A-Za-z]{{2}})\d\d(?!\w{{4}}-)", re.ASCII)


@cache
def _iban(country: str) -> re.Pattern[str] | None:
    lengths = (length for length, countries in _IBAN_COUNTRIES.items() if country in countries)
    return next((re.compile(rf"(?a:\w\w(?:[ -]?[^\W_]){{{length - 2}}}(?![^\W_]))") for length in lengths), None)


def compact(number: str) -> str:
    return "".join(filter(str.isalnum, number))


def find_shapes(text: str, start: int, end: int) -> Iterator[Hit]:
    """Around the run of digits at text[start:end]."""
    for found in _any_shape().finditer(text, max(start - 6, 0), end + 12):
        kind, _, is_valid = _SHAPES[(found.lastindex or 1) - 1]
        if found.start() < end and found.end() < end + 12 and is_valid(compact(found[0])):
            yield Hit(*found.span(), kind)


def find_ibans(text: str, start: int, end: int) -> Iterator[Hit]:
    for head in _iban_start().finditer(text, max(start - 12, 0), end):
        pattern = _iban(head[1].upper())
        if pattern and (found := pattern.match(text, head.start())) and check.iban(compact(found[0])):
            yield Hit(*found.span(), "IBAN")
