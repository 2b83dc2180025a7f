"""Finds the names and companies that the user asked to mask."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from manyeyes.privacy.hit import Hit, without_overlaps

# Thai, Lao, Myanmar, Khmer, Chinese, Japanese and Korean join a name to its neighbours.
_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x11FF), (0x1780, 0x17FF), (0x2E80, 0xD7FF), (0xF900, 0x3FFFF))
_GAP = r"(?:[^\S\n]{0,40}\n[-+>#*/]{0,3}\s{0,80}|\s{1,80}|[_.-]|%20|\\n)?"  # a diff or comment marks the next line
_ALIKE = {"'": "['\u2019]", "\u2019": "['\u2019]", "ß": "(?:ß|ss)"}
_OURS = r"\[(?:REDACTED:\w{1,80}|(?:EMAIL|PHONE|SSN|NATIONAL_ID|PASSPORT|IBAN|CARD|BIRTH_DATE|NAME)_\d{1,9})\]"


def find_terms(text: str, terms: Sequence[str]) -> list[Hit]:
    """Whole words in any case, also inside snake_case, camelCase and file names. Overlapping terms are one hit."""
    hits = [
        Hit(*found.span(), "NAME")
        for needle, pattern in _patterns(tuple(terms))
        if needle in _folded(text)
        for found in pattern.finditer(text)
        if _is_edge(text, found.start()) and _is_edge(text, found.end())
    ]
    _folded.cache_clear()
    if hits:
        ours = {place for found in re.finditer(_OURS, text) for place in range(*found.span())}
        hits = [hit for hit in hits if hit.start not in ours or hit.end - 1 not in ours]
    return without_overlaps(hits)


@lru_cache(maxsize=1)
def _folded(text: str) -> str:
    return text.replace("İ", "i").replace("\u0131", "i").casefold()


@lru_cache(maxsize=8)
def _patterns(terms: Iterable[str]) -> list[tuple[str, re.Pattern[str]]]:
    """With each pattern, a plain piece of it that is much quicker to look for."""
    spellings = {unicodedata.normalize(form, term) for term in terms if term.strip() for form in ("NFC", "NFD")}
    return [
        (
            _folded(max(re.split(r"[\s'\u2019]", term), key=len)),
            re.compile(_GAP.join(map(_word, term.split())), re.IGNORECASE),
        )
        for term in sorted(spellings)
    ]


def _word(word: str) -> str:
    return "".join(_ALIKE.get(char, re.escape(char)) for char in word)


def _is_edge(text: str, place: int) -> bool:
    if not 0 < place < len(text):
        return True
    before, after = text[place - 1], text[place]
    escaped = text[max(place - 2, 0) : place] in ("\\n", "\\t", "\\r")
    return escaped or not (_is_letter(before) and _is_letter(after)) or (before.islower() and after.isupper())


def _is_letter(char: str) -> bool:
    return unicodedata.category(char)[0] in "LM" and not any(low <= ord(char) <= high for low, high in _UNSPACED)
