"""Phone numbers with a country code, and whatever a label calls a phone number."""

import re
from collections.abc import Iterator
from functools import cache

from manyeyes.privacy.hit import Hit
from manyeyes.privacy.personal.number_shapes import END, compact

# Country codes, and how many digits follow them.
_PLAN = (
    r"1[2-9]\d{9}|7[3-9]\d{9}|(?:33|34|48|41|40|56|27|66(?=[689]))0?[1-9]\d{8}|(?:45|47|65)\d{8}|(?:44|90|91)0?\d{9,10}"
    r"|(?:39|43|49|62)\d{7,12}|(?:20|3[0126]|46|5[1-578]|6[01346]|8[1246]|9[2-58])\d{8,11}"
    r"|(?:2[1-69]\d|3[578]\d|42[013]|5[09]\d|6[7-9]\d|85[02356]|88[06]|9[679]\d)\d{7,10}"
    r"|(?:29[89]|376|508|68\d)\d{6}"
)
_GROUPS = r"\d{1,15}+(?:(?:[ ./-]| ?\(|\) ?-?| - )\d{1,12}+){0,7}"
LABELLED = rf"\(?\+?\(?{_GROUPS}"


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    other = r"\d+\.\d+(?: |$)|\d{1,3}(?:\.\d{1,3}){3}$|(?:19|20)\d\d[./-]\d\d[./-]\d\d(?!\d)|\d\d[./-]\d\d[./-]20\d\d\b"
    number = rf"\+(?:(?<![A-Za-z0-9+]\+)|(?<=\\[nrt]\+)) ?\(?({_GROUPS}){END}"
    return re.compile(number, re.ASCII), re.compile(_PLAN), re.compile(other)


def is_phone(value: str) -> bool:
    """Not a decimal, an IP address, a date or a Unix time."""
    digits = compact(value)
    is_time = value.isdigit() and len(value) in (10, 13) and value.startswith(("16", "17"))
    return 7 <= len(digits) <= 17 and len(set(digits)) > 1 and not is_time and not _patterns()[2].match(value)


def find_international(text: str, start: int, end: int) -> Iterator[Hit]:
    """Around the run of digits at text[start:end]."""
    number, plan, other = _patterns()
    for found in number.finditer(text, max(start - 2, 0), end + 2):
        value = found[1]
        if other.match(value) or (found[0][1] == " " and value.isdigit()) or _is_added_line(text, found):
            continue
        while value and not plan.fullmatch(compact(value.replace("(0)", ""))):
            value = value.rpartition(" ")[0]  # another number may follow
        if value and (found[0][1] != " " or " " in value):
            yield Hit(found.start(), found.start(1) + len(value), "PHONE")


def _is_added_line(text: str, found: re.Match[str]) -> bool:
    """Whether the plus is a diff's mark before plain numbers."""
    start, end = found.span()
    if text[start - 1 : start] != "\n" or "(" in found[0]:
        return False
    above = text.rfind("\n", max(start - 400, 0), start - 1) + 1
    return text.startswith(("@@", "+", "-", " "), above) and (
        text.find("@@ -", max(start - 20_000, 0), end) >= 0 and "-" not in found[0]
    )
