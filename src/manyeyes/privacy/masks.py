"""Swaps personal data and the user's own terms for placeholders, and swaps them back in the answers."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from manyeyes.privacy.hit import Hit, replace_hits
from manyeyes.privacy.personal.find import find_personal
from manyeyes.privacy.terms import find_terms

__all__ = ["Masks", "find_terms"]

_ROUNDS = 8  # a placeholder can uncover a neighbour that was glued to the value


@cache
def _placeholders(*, restoring: bool = False) -> re.Pattern[str]:
    """A placeholder as we write it or as a model repeats it: escaped, in another case, or without its brackets."""
    kinds = "EMAIL PHONE SSN NATIONAL_ID PASSPORT IBAN CARD BIRTH_DATE NAME".replace(" ", "|").replace("_", r"\\?_")
    before, after = r"(?<![A-Z0-9])(?<![A-Z0-9]_)", r"(?!_?[A-Z0-9])"
    if restoring:  # a bare one that touches a bracketed one was part of a longer word before masking
        before, after = rf"{before}(?<!\d\])(?<!\d\]_)", rf"{after}(?!_?\[(?:{kinds})_)"
    return re.compile(
        rf"(?:(?P<open>\[|\\\[(?=[\w\\]{{1,24}}\\\]))|{before})"
        rf"(?P<name>(?:{kinds})\\?_[0-9]{{1,9}})(?(open)\\?\]|{after})",
        re.ASCII | re.IGNORECASE,
    )


def _name(found: re.Match[str]) -> str:
    return found["name"].replace("\\", "").upper()


class Masks:
    """Each spelling of a value has its own placeholder, so that quotations come back to the letter."""

    def __init__(self, terms: Sequence[str] = (), *, personal: bool = True) -> None:
        self._terms = tuple(terms)
        self._personal = personal
        self._names: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._reserved: set[str] = set()
        self._last: Counter[str] = Counter()
        self._counts: Counter[str] = Counter()

    def reserve(self, text: str) -> None:
        """Notes whatever `restore` would take for a placeholder, so that it is never issued."""
        self._reserved.update(map(_name, _placeholders().finditer(text)))

    def mask(self, text: str) -> str:
        self.reserve(text)
        hits = [*self._find(text), *find_terms(text, self._terms), *self._clashes(text)]
        for _ in range(_ROUNDS):
            if not hits:
                break
            text = self._replace(text, hits)
            hits = self._find(text)
        return text

    def restore(self, text: str) -> str:
        if not self._values:
            return text
        return _placeholders(restoring=True).sub(lambda found: self._values.get(_name(found), found[0]), text)

    def counts(self) -> dict[str, int]:
        """How many distinct values of each kind have been masked."""
        return dict(self._counts)

    def _find(self, text: str) -> list[Hit]:
        return find_personal(text) if self._personal else []

    def _clashes(self, text: str) -> list[Hit]:
        """The text's own placeholders that were issued before it was reserved: masked too, they come back intact."""
        if self._values.keys().isdisjoint(self._reserved):
            return []
        clashes = (found for found in _placeholders().finditer(text) if _name(found) in self._values)
        return [Hit(*found.span(), _name(found).rpartition("_")[0]) for found in clashes]

    def _replace(self, text: str, hits: list[Hit]) -> str:
        return replace_hits(text, hits, lambda hit: f"[{self._issue(text[hit.start : hit.end], hit.kind)}]")

    def _issue(self, value: str, kind: str) -> str:
        if value not in self._names:
            self._last[kind] += 1
            while (name := f"{kind}_{self._last[kind]}") in self._reserved:
                self._last[kind] += 1
            self._names[value], self._values[name] = name, value
            self._counts[kind] += 1
        return self._names[value]
