"""Numbers that only a label, or the heading of their column, shows to be personal."""

import re
from collections.abc import Iterator
from functools import cache

from manyeyes.privacy import check_digits, dates, phones
from manyeyes.privacy.columns import Columns
from manyeyes.privacy.hit import Hit
from manyeyes.privacy.labels import REACH, label_of
from manyeyes.privacy.number_shapes import END, START, compact

_PART = r"[A-Z]{0,6}\d[A-Z\d]{0,19}+"
_ID = rf"(?:[A-Z]{{1,2}}[ -])?{_PART}(?:(?:[ ./+-]| № ?){_PART}){{0,6}}(?:[ -][A-Zk](?![\w'])|\([\dA]\))?"
_VALUES = {
    "PHONE": phones.LABELLED,
    "BIRTH_DATE": dates.DATE,
    "CARD": r"[1-9]\d{3}(?:[ .-]?\d{4}){2}(?:[ .-]?\d{1,4}(?:\d{3})?)?|3\d{3}[ -]\d{6}[ -]\d{4,5}",
    "IBAN": r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?",
}
_NOT_ID = r"(?:19|20)\d\d-\d\d-\d\d\b(?!-)|\d\d?[./]\d\d?[./]\d{4}$|\d+\.\d+$|\d{4}[-/]\d{4}$|\d{8}T"


@cache
def _value(kind: str) -> re.Pattern[str]:
    end = rf"(?:(?=T\d\d:)|(?<=[日일号])|{END})" if kind == "BIRTH_DATE" else END
    return re.compile(rf"{START}(?:{_VALUES.get(kind, _ID)}){end}")


def _fits(kind: str, value: str, is_direct: bool) -> bool:
    """A labelled ID needs no check digit: a mistyped one is as private."""
    digits = sum(map(str.isdigit, value))
    if kind == "BIRTH_DATE":
        return True
    if kind == "PHONE":
        return phones.is_phone(value) and (is_direct or (digits >= 9 and not value.isdigit()) or value[0] == "0")
    if kind == "CARD":
        return check_digits.luhn(compact(value)) and (value[0] != "1" or digits == 15)
    least = 8 if kind == "ID" or not is_direct else 6
    is_long = len(compact(value)) >= least and 3 <= digits <= 34
    return is_long and len(set(compact(value))) > 1 and not re.match(_NOT_ID, value)


def find_labelled(text: str, start: int, end: int, columns: Columns) -> Iterator[Hit]:
    """Around the run of digits at text[start:end]."""
    kind, is_direct = label_of(text[max(start - REACH, 0) : start])
    if (kind and (hit := _value_near(text, start, end, kind, is_direct))) or ((kind := columns.kind_at(start, end)) and (hit := _value_near(text, start, end, kind, True))):
        yield hit
    elif text.startswith(("年", "년", " г", "出生", "生"), end) or text[end - 1 : end + 3].endswith("日出生"):
        yield from _birth_before_label(text, start, end)


def _value_near(text: str, start: int, end: int, kind: str, is_direct: bool) -> Hit | None:
    limit = min(end, start + 60) + 32
    for found in _value(kind).finditer(text, max(start - 12, 0), limit):
        if found.start() <= start < found.end() < limit and _fits(kind, found[0], is_direct):
            return Hit(*found.span(), "NATIONAL_ID" if kind == "ID" else kind)
    return None


def _birth_before_label(text: str, start: int, end: int) -> Iterator[Hit]:
    hit = _value_near(text, start, end, "BIRTH_DATE", True)
    if hit and text.startswith(("出生", "生", "생", " г.р", " г. р", " года рождения"), hit.end):
        if not text.startswith(("生效", "生成", "生产"), hit.end):
            yield hit
