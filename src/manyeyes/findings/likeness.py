"""Measures how alike two wordings are, as the cosine of their weighted terms."""

import math
from collections import Counter
from collections.abc import Sequence

from manyeyes.answers.claim import Claim
from manyeyes.core.remembered import RememberedFinding
from manyeyes.core.result import Finding
from manyeyes.findings.terms import COMMONPLACE_TERMS, KIND_MARK, SYNONYM_MARK, terms

TermVector = dict[str, float]  # the weight of each term

_COMMONPLACE_WEIGHT = 0.7
_GROUP_WEIGHT = 1.2  # of a kind of defect, or of a group of synonyms
_KIND_WEIGHT_WITH_QUOTE = 2.0  # where a quote says which place is meant, the wording has only to say which defect
_QUOTED_WEIGHT = 0.4  # of the words of the quote and the Where, since every problem on that line uses them
_IMAGINED_CLAIMS = 10  # added to the round, so that a word is not cheap just because a small round agrees on it


def term_vector(claim: Claim | Finding | RememberedFinding) -> TermVector:
    """The title and the reason count twice as much as the fix."""
    counts = Counter(terms(claim.title) * 2 + terms(claim.why) * 2 + terms(claim.fix))
    weight_of_mark = {KIND_MARK: _GROUP_WEIGHT, SYNONYM_MARK: _GROUP_WEIGHT}
    quoted_terms = set()
    if claim.quote:
        weight_of_mark[KIND_MARK] = _KIND_WEIGHT_WITH_QUOTE
        quoted_terms = set(terms(claim.quote) + terms(claim.where))

    vector = {}
    for term, count in counts.items():
        weight = math.sqrt(count)
        if term in COMMONPLACE_TERMS:
            weight *= _COMMONPLACE_WEIGHT
        elif term[0] in weight_of_mark:
            weight *= weight_of_mark[term[0]]
        if term in quoted_terms:
            weight *= _QUOTED_WEIGHT
        vector[term] = weight
    return vector


def weighted_by_rarity(vectors: Sequence[TermVector]) -> list[TermVector]:
    """TF-IDF within the round: a term counts for more the fewer claims use it. The results have unit length."""
    claims_using: Counter[str] = Counter()
    for vector in vectors:
        claims_using.update(vector.keys())

    total = len(vectors) + _IMAGINED_CLAIMS
    rarity = {term: math.log(1 + total / count) for term, count in claims_using.items()}

    results = []
    for vector in vectors:
        weighted = {term: weight * rarity[term] for term, weight in vector.items()}
        results.append(at_unit_length(weighted))
    return results


def at_unit_length(vector: TermVector) -> TermVector:
    length = math.hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}


def dot(first: TermVector, second: TermVector) -> float:
    """For vectors of unit length, this is their likeness, from 0 to 1."""
    shared_terms = first.keys() & second.keys()
    products = [first[term] * second[term] for term in shared_terms]
    return math.fsum(products)  # an exact sum, so that the order of the set cannot matter
