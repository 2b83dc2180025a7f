"""Numbers that need no label: their layout, and their check digit where they have one, give them away."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from manyeyes.core.patterns import lazy
from manyeyes.privacy.hit import Hit
from manyeyes.privacy.personal import check_digits

# A number is whole when it is no part of a longer word, decimal, version or dash-joined id.
NUMBER_START = r"(?:(?<![A-Za-z0-9])(?<![0-9][.+/-])(?<![0-9][A-Fa-f]-)|(?<=\\[nrt]))"
NUMBER_END = r"(?![A-Za-z0-9]|[.-][0-9]|-[a-f][0-9a-f]{3})"

# How far a number can extend beyond its run of digits.
_REACH_BEFORE = 6
_REACH_AFTER = 12

_MONTH = r"(?:0[1-9]|1[0-2])"
_DAY = r"(?:0[1-9]|[12]\d|3[01])"
_ISSUED_CARD = lazy(
    r"4\d{15}"  # Visa
    r"|(?:5[1-5]|2[3-6]|22(?=[02-9])|27(?=[0-2])|35|6[0245])\d{14}"  # Mastercard, Mir, JCB, Discover and UnionPay
    r"|3[47]\d{13}"  # American Express
    r"|3[068]\d{12}"  # Diners Club
    r"|62\d{17}"  # UnionPay's longer numbers
    r"|(?:50|5[6-8]|6[37])\d{14}"  # Maestro
)
_MOST_BITS_OF_A_CONSTANT = 6


class _NumberShape(NamedTuple):
    kind: str
    pattern: str  # must have no group that captures
    is_valid: Callable[[str], bool] | None = None  # is given the number without its separators


def _alone(pattern: str) -> str:
    """Not as some columns of a table of numbers. A card's expiry may follow."""
    return rf"(?<!\d )(?:{pattern})(?! \d+(?![\d/]))"


def _is_card(number: str) -> bool:
    return bool(_ISSUED_CARD.fullmatch(number)) and check_digits.luhn(number)


def _is_ungrouped_card(number: str) -> bool:
    """Constants such as 2**52 and 2**52 - 1 can have a right check digit by chance."""
    value = int(number)
    fewest_bits = min(value.bit_count(), (value + 1).bit_count())
    return fewest_bits > _MOST_BITS_OF_A_CONSTANT and _is_card(number)


def _is_french_phone(number: str) -> bool:
    """A row of small numbers, such as 01 02 03 04 05, has the same layout."""
    return number[2] != "0"


# Where two rows match the same text, the first decides.
_CARDS = (
    _NumberShape("CARD", r"[2-6]\d{13,18}", _is_ungrouped_card),
    _NumberShape("CARD", _alone(r"[2-6]\d{3}(?:(?: \d{4}){3}| \d{6} \d{4,5})|62\d\d(?: \d{4}){3} \d{3}"), _is_card),
    _NumberShape("CARD", r"[2-6]\d{3}(?:(?:-\d{4}){3}|-\d{6}-\d{4,5})", _is_card),
)
_SSN = _NumberShape("SSN", r"(?!000|666)\d{3}-(?!00)\d\d-(?!0000)\d{4}")
_IDS_WITH_CHECK_DIGITS = (
    _NumberShape("NATIONAL_ID", r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d", check_digits.belgium),
    _NumberShape("NATIONAL_ID", r"\d{3}\.\d{3}\.\d{3}-\d\d", check_digits.brazil),
    _NumberShape("NATIONAL_ID", r"\d\d?\.\d{3}\.\d{3}-[\dkK]", check_digits.chile),
    _NumberShape("NATIONAL_ID", rf"[1-8]\d{{5}}(?:19|20)\d\d{_MONTH}{_DAY}\d{{3}}[\dXx]", check_digits.china),
    _NumberShape("NATIONAL_ID", rf"{_DAY}{_MONTH}\d\d[-A]\d{{3}}[\dA-Y]", check_digits.finland),
    _NumberShape("NATIONAL_ID", rf"[12] ?\d\d ?{_MONTH} ?(?:\d\d|2[AB]) ?\d{{3}} ?\d{{3}} ?\d\d", check_digits.france),
    _NumberShape("NATIONAL_ID", r"\d{3}-\d{3}-\d{3}[ -]\d\d", check_digits.russia),
    _NumberShape("NATIONAL_ID", r"[STFG]\d{7}[A-Z]", check_digits.singapore),
    # Not a date, nor a C literal.
    _NumberShape("NATIONAL_ID", r"(?:[XYZ]-?\d{7}|(?!\d{8}[TLFDZ])\d{8})-?[A-Z]", check_digits.spain),
    _NumberShape("NATIONAL_ID", rf"\d\d{_MONTH}{_DAY}-\d{{4}}", check_digits.sweden),
    _NumberShape("NATIONAL_ID", r"756\.\d{4}\.\d{4}\.\d\d", check_digits.switzerland),
    _NumberShape("NATIONAL_ID", r"[A-Z][12]\d{8}", check_digits.taiwan),
    _NumberShape("NATIONAL_ID", r"[1-8][ -]\d{4}[ -]\d{5}[ -]\d\d[ -]\d", check_digits.thailand),
)
_OTHER_IDS = (
    # United Kingdom
    _NumberShape("NATIONAL_ID", r"(?![A-F]{2}\d{6})[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]"),
    _NumberShape("NATIONAL_ID", r"[A-Z]{6}\d\d[ABCDEHLMPRST][0-7]\d[A-Z]\d{3}[A-Z]"),  # Italy
    _NumberShape("NATIONAL_ID", rf"[A-Z]{{4}}\d\d{_MONTH}{_DAY}[HM][A-Z]{{5}}[A-Z\d]\d"),  # Mexico
    _NumberShape("NATIONAL_ID", rf"\d\d{_MONTH}{_DAY}-[1-4]\d{{6}}"),  # South Korea
    _NumberShape("NATIONAL_ID", r"[A-Z]{3}P[A-Z]\d{4}[A-Z]"),  # India
    _NumberShape("NATIONAL_ID", r"[A-Z]{1,2}\d{6}\([\dA]\)"),  # Hong Kong
    _NumberShape("NATIONAL_ID", r"[1-7]\d{4}-\d{7}-\d"),  # Pakistan
    _NumberShape("NATIONAL_ID", r"784-(?:19|20)\d\d-\d{7}-\d"),  # United Arab Emirates
)
_NATIONAL_PHONES = (
    _NumberShape("PHONE", r"(?:1[ -])?\([2-9]\d\d\) ?\d{3}[ .-]\d{4}"),  # North America
    _NumberShape("PHONE", r"(?:1-)?[2-9]\d\d-\d{3}-\d{4}|[2-9]\d\d\.[2-9]\d\d\.\d{4}"),  # North America
    _NumberShape("PHONE", _alone(r"0[1-9](?: \d\d){4}|0[1-9](?:\.\d\d){4}"), _is_french_phone),
    # United Kingdom, Australia and Germany
    _NumberShape("PHONE", _alone(r"07\d{3} \d{3} ?\d{3}|02\d \d{4} \d{4}|04\d\d \d{3} \d{3}|01[5-7]\d[ /]\d{7,8}")),
    _NumberShape("PHONE", r"8 ?\(\d{3}\) ?\d{3}-\d\d-\d\d|8[ -]9\d\d[ -]\d{3}-\d\d-\d\d"),  # Russia
    _NumberShape("PHONE", r"\(0\d{1,4}\) ?\d{3,4}[ -]?\d{3,4}|\(\d\d\) ?9\d{4}-\d{4}"),  # an area code in brackets
    _NumberShape("PHONE", r"(?:0[1789]0|1[3-9]\d)-\d{4}-\d{4}"),  # Japan, South Korea and China
)
_SHAPES = (*_CARDS, _SSN, *_IDS_WITH_CHECK_DIGITS, *_OTHER_IDS, *_NATIONAL_PHONES)

_GROUP_FOR_EACH_SHAPE = "|".join(f"({shape.pattern})" for shape in _SHAPES)
_ANY_SHAPE = lazy(rf"(?=[\dA-Z(]){NUMBER_START}(?:{_GROUP_FOR_EACH_SHAPE}){NUMBER_END}", re.ASCII)


def find_shaped_numbers(text: str, start: int, end: int) -> Iterator[Hit]:
    """Around the run of digits at text[start:end]."""
    limit = end + _REACH_AFTER
    for match in _ANY_SHAPE.finditer(text, max(start - _REACH_BEFORE, 0), limit):
        # A number that ends at the limit may have been cut by it.
        if match.start() >= end or match.end() >= limit:
            continue
        group = match.lastindex or 1
        shape = _SHAPES[group - 1]
        if shape.is_valid is None or shape.is_valid(without_separators(match[0])):
            yield Hit(*match.span(), shape.kind)


def without_separators(number: str) -> str:
    return "".join(filter(str.isalnum, number))
