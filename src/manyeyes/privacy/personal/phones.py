"""Phone numbers with a country code, and whatever a label calls a phone number."""

import re
from collections.abc import Iterator

from manyeyes.core.patterns import lazy
from manyeyes.privacy.hit import Hit
from manyeyes.privacy.personal.number_shapes import NUMBER_END, without_separators

_DIGIT_GROUPS = r"\d{1,15}+(?:(?:[ ./-]| ?\(|\) ?-?| - )\d{1,12}+){0,7}"
ANY_LAYOUT = rf"\(?\+?\(?{_DIGIT_GROUPS}"

_PLUS = r"\+(?:(?<![A-Za-z0-9+]\+)|(?<=\\[nrt]\+))"  # not one that adds to what stands before it
_INTERNATIONAL = lazy(rf"{_PLUS} ?\(?(?P<number>{_DIGIT_GROUPS}){NUMBER_END}", re.ASCII)
# Country codes, and how many digits follow them.
_NUMBERING_PLAN = lazy(
    r"1[2-9]\d{9}"
    r"|7[3-9]\d{9}"
    r"|(?:33|34|48|41|40|56|27|66(?=[689]))0?[1-9]\d{8}"
    r"|(?:45|47|65)\d{8}"
    r"|(?:44|90|91)0?\d{9,10}"
    r"|(?:39|43|49|62)\d{7,12}"
    r"|(?:20|3[0126]|46|5[1-578]|6[01346]|8[1246]|9[2-58])\d{8,11}"
    r"|(?:2[1-69]\d|3[578]\d|42[013]|5[09]\d|6[7-9]\d|85[02356]|88[06]|9[679]\d)\d{7,10}"
    r"|(?:29[89]|376|508|68\d)\d{6}"
)
_NOT_A_PHONE = lazy(
    r"\d+\.\d+(?: |$)"  # a decimal
    r"|\d{1,3}(?:\.\d{1,3}){3}$"  # an IP address
    r"|(?:19|20)\d\d[./-]\d\d[./-]\d\d(?!\d)|\d\d[./-]\d\d[./-]20\d\d\b"  # a date
)
_FEWEST_DIGITS = 7
_MOST_DIGITS = 17
_UNIX_TIME_DIGITS = (10, 13)  # in seconds and in milliseconds
_UNIX_TIME_STARTS = ("16", "17")

_DIFF_LINE_STARTS = ("@@", "+", "-", " ")
_LONGEST_DIFF_LINE = 400
_LONGEST_HUNK = 20_000


def could_be_phone(value: str) -> bool:
    """Not a decimal, an IP address, a date or a Unix time."""
    digits = without_separators(value)
    if not _FEWEST_DIGITS <= len(digits) <= _MOST_DIGITS or len(set(digits)) == 1:
        return False
    is_unix_time = value.isdigit() and len(value) in _UNIX_TIME_DIGITS and value.startswith(_UNIX_TIME_STARTS)
    return not is_unix_time and not _NOT_A_PHONE.match(value)


def find_international_phones(text: str, start: int, end: int) -> Iterator[Hit]:
    """Around the run of digits at text[start:end]."""
    for match in _INTERNATIONAL.finditer(text, max(start - 2, 0), end + 2):
        if _NOT_A_PHONE.match(match["number"]) or _is_added_line(text, match):
            continue
        number = _longest_valid_start(match["number"])
        if not number:
            continue
        is_addition = match[0].startswith("+ ") and " " not in number
        if not is_addition:
            yield Hit(match.start(), match.start("number") + len(number), "PHONE")


def _longest_valid_start(number: str) -> str:
    """Another number may follow, so groups are dropped from the end until the rest is valid, or nothing is left."""
    while number:
        digits = without_separators(number.replace("(0)", ""))
        if _NUMBERING_PLAN.fullmatch(digits):
            break
        number, _, _ = number.rpartition(" ")
    return number


def _is_added_line(text: str, match: re.Match[str]) -> bool:
    """Whether the plus is a diff's mark before plain numbers."""
    start, end = match.span()
    starts_line = text.endswith("\n", 0, start)
    if not starts_line or "(" in match[0] or "-" in match[0]:
        return False
    line_above = text.rfind("\n", max(start - _LONGEST_DIFF_LINE, 0), start - 1) + 1
    if not text.startswith(_DIFF_LINE_STARTS, line_above):
        return False
    hunk_header = text.find("@@ -", max(start - _LONGEST_HUNK, 0), end)
    return hunk_header >= 0
