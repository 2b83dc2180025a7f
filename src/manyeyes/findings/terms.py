"""A finding's wording as weighted terms."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from manyeyes.core.patterns import lazy
from manyeyes.findings.vocabulary import COMMONPLACE, FILLER, KINDS, PHRASES, SYNONYMS

Vector = dict[str, float]

LONGEST = 1500  # characters of one field; a problem is named well before that
COMMONPLACE_WEIGHT = 0.7
KIND_WEIGHT = 1.2
QUOTED_KIND_WEIGHT = 2.0  # where a quote says which place is meant, the wording has only to say which defect
QUOTED_WEIGHT = 0.4
PRIOR = 10  # imagined other findings, so that a word is not cheap just because a small round agrees on it

_UNSPACED = "\u0e00-\u0e7f\u3040-\u9fff\uac00-\ud7af"
_TOKEN = lazy(rf"[{_UNSPACED}]+|[^\W{_UNSPACED}]+")
_ASCII_TOKEN = lazy(r"\w+")  # the ranges above take milliseconds to compile
_PART = lazy(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ENDING = lazy(r"(?<=...)(?:(?:at|iz|is)?(?:ions?|ings?|ed|es?)|ments?|ly|ies|ied|y|(?<!s)s)$")
_INFLECTION = lazy(r"(?<=...)(?:ing|ed|es?|ly|(?<!s)s)$")
_OFF_BY_ONE = lazy(r"off.by.one", re.IGNORECASE)
_PHRASES = {word: lazy(pattern, re.IGNORECASE) for word, pattern in PHRASES.items()}
_FILLER = frozenset(FILLER.split())


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    return (stem[:-1] if len(stem) > 3 and stem[-1] == stem[-2] else stem)[:7] if word.isalpha() else word


def _uninflected(word: str) -> str:
    """Gentler than a stem, which would take "parameter" for "parameterize"."""
    return _INFLECTION.sub("", word).replace("pp", "p").replace("tt", "t")


_COMMONPLACE = frozenset(map(_stem, COMMONPLACE.split()))
_KIND_OF = {
    _uninflected(word): mark + line.split()[0]
    for mark, table in (("#", KINDS), ("~", SYNONYMS))
    for line in table.split("\n")
    for word in line.split()
}


@lru_cache(maxsize=1 << 16)
def _terms_of(token: str) -> tuple[str, ...]:
    """A name such as `maxRetries` stands for itself (=) and for its words; a word also for its kind (# or ~)."""
    if not token.isascii() and re.match(f"[{_UNSPACED}]", token):
        return tuple(token[at : at + 2] for at in range(max(1, len(token) - 1)))
    parts = [part.casefold() for part in (_PART.findall(token) if token.isascii() else token.split("_")) if part]
    stems = [_stem(part) for part in parts if part not in _FILLER]
    kinds = filter(None, (_KIND_OF.get(_uninflected(part)) for part in parts))
    return (*stems, *kinds, *(["=" + "".join(parts)] if len(parts) > 1 else []))


def terms(text: str) -> list[str]:
    tokens = (_ASCII_TOKEN if text.isascii() else _TOKEN).findall(_OFF_BY_ONE.sub("offbyone", text[:LONGEST]))
    kinds = [_KIND_OF[word] for word, phrase in _PHRASES.items() if phrase.search(text[:LONGEST])]
    return [term for token in tokens for term in _terms_of(token)] + kinds


def weighted(title: str, why: str, fix: str, quote: str, where: str = "") -> Vector:
    """Words of the quote and the Where count for less: every problem on that line uses them."""
    counts = Counter(terms(title) * 2 + terms(why) * 2 + terms(fix))
    quoted = {*terms(quote), *terms(where)} if quote else set()
    marked = {"#": QUOTED_KIND_WEIGHT if quote else KIND_WEIGHT, "~": KIND_WEIGHT}
    return {
        term: math.sqrt(times)
        * (COMMONPLACE_WEIGHT if term in _COMMONPLACE else marked.get(term[0], 1))
        * (QUOTED_WEIGHT if term in quoted else 1)
        for term, times in counts.items()
    }


def by_rarity(vectors: Sequence[Vector]) -> list[Vector]:
    """TF-IDF within the round, at unit length."""
    holders = Counter(term for vector in vectors for term in vector)
    rarity = {term: math.log(1 + (len(vectors) + PRIOR) / count) for term, count in holders.items()}
    return [unit((term, weight * rarity[term]) for term, weight in vector.items()) for vector in vectors]


def unit(weights: Iterable[tuple[str, float]]) -> Vector:
    vector = dict(weights)
    length = math.hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}


def dot(a: Vector, b: Vector) -> float:
    return math.fsum([a[term] * b[term] for term in a.keys() & b.keys()])  # exact, so the set's order cannot matter
