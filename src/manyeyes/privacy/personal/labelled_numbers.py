"""Numbers that only a label, or the heading of their column, shows to be personal."""

import re
from functools import cache

from manyeyes.privacy.hit import Hit
from manyeyes.privacy.personal import check_digits, dates, phones
from manyeyes.privacy.personal.columns import Columns
from manyeyes.privacy.personal.labels import REACH, label_of
from manyeyes.privacy.personal.number_shapes import END, START, compact

_PART = r"[A-Z]{0,6}\d[A-Z\d]{0,19}+"
_ID = rf"(?:[A-Z]{{1,2}}[ -])?{_PART}(?:(?:[ ./+-]| № ?){_PART}){{0,6}}(?:[ -][A-Zk](?![\w'])|\([\dA]\))?"
_VALUES = {
    "PHONE": phones.LABELLED,
    "BIRTH_DATE": dates.DATE,
    "CARD": r"[1-9]\d{3}(?:[ .-]?\d{4}){2}(?:[ .-]?\d{1,4}(?:\d{3})?)?|3\d{3}[ -]\d{6}[ -]\d{4,5}",
    "IBAN": r"[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?",
}
_NOT_ID = r"(?:19|20)\d\d-\d\d-\d\d\b(?!-)|\d\d?[./]\d\d?[./]\d{4}$|\d+\.\d+$|\d{4}[-/]\d{4}$|\d{8}T"
_LIST_GAP = r"[\"']?(?:,\s+| or | and | / |、)[\"']?"
_BORN = r"[日일]? ?(?:出生|生(?![效成产產])|생(?!성)|г\. ?р|года рождения)"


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


class LabelledNumbers:
    """Ask in text order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._columns = Columns(text)
        self._last: Hit | None = None

    def at(self, start: int, end: int) -> Hit | None:
        """The personal value, if any, that holds the run of digits at text[start:end]."""
        text = self._text
        kind, is_direct = label_of(text[max(start - REACH, 0) : start])
        self._last = (
            _value_near(text, start, end, kind, is_direct)
            or _value_near(text, start, end, self._columns.kind_at(start, end))
            or self._next_in_list(start, end)
            or _birth_before_label(text, start, end)
        )
        return self._last

    def _next_in_list(self, start: int, end: int) -> Hit | None:
        last = self._last
        if not last or last.kind == "BIRTH_DATE" or not (hit := _value_near(self._text, start, end, last.kind)):
            return None
        is_alike = hit.end - hit.start == last.end - last.start
        return hit if is_alike and re.fullmatch(_LIST_GAP, self._text[last.end : hit.start]) else None


def _value_near(text: str, start: int, end: int, kind: str, is_direct: bool = True) -> Hit | None:
    if not kind:
        return None
    limit = min(end, start + 60) + 32
    for found in _value(kind).finditer(text, max(start - 12, 0), limit):
        if found.start() <= start < found.end() < limit and _fits(kind, found[0], is_direct):
            return Hit(*found.span(), "NATIONAL_ID" if kind == "ID" else kind)
    return None


def _birth_before_label(text: str, start: int, end: int) -> Hit | None:
    after = text[end : end + 24]
    return _value_near(text, start, end, "BIRTH_DATE") if not after.isascii() and re.match(_BORN, after) else None
