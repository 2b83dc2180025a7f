"""How the places of two findings relate."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from manyeyes.answers.claim import Claim
from manyeyes.findings.folding import fold
from manyeyes.findings.locate import Location, Span
from manyeyes.findings.place_hint import other_words, read_where
from manyeyes.findings.terms import terms

NEARBY_LINES = 3
MISCOUNTED_LINES = 10
TWINS = 0.5
MENTIONED = 0.5


class PlaceRelation(Enum):
    SAME = auto()
    NEARBY = auto()
    UNKNOWN = auto()
    LINKED = auto()  # two places, and the findings speak of each other's or name one function
    APART = auto()


@dataclass(frozen=True)
class ClaimPlace:
    path: str
    span: Span | None  # where the quote is, if that is beyond doubt
    rows: tuple[int, int]
    lines: tuple[int, int] | None
    labels: tuple[str, ...]
    quote: str
    finding: Claim = field(compare=False)

    @cached_property
    def quoted(self) -> set[str]:
        return {term for term in terms(self.finding.quote) if term[0] not in "#~"} if self.quote else set()

    @cached_property
    def said(self) -> set[str]:
        return {*terms(self.finding.title), *terms(self.finding.why)}

    @cached_property
    def scope(self) -> set[str]:
        """The function or section that the Where names."""
        return set(other_words(self.finding.where, self.path))


def site_of(finding: Claim, location: Location) -> ClaimPlace | None:
    claim, span = read_where(finding.where), location.span if location.settled else None
    path = (location.path if span or not location.span else None) or claim.path
    lines = (location.line, location.end_line or location.line) if span and location.line else claim.lines
    quote = "" if location.status == "not_found" else finding.quote
    if not (path or lines or claim.labels or quote):
        return None
    labels = (location.place,) if span and location.place else claim.labels
    return ClaimPlace(path, span, location.rows, lines, labels, fold(quote), finding)


def relation(a: ClaimPlace, b: ClaimPlace) -> PlaceRelation:
    if a.path and b.path and not _same_file(a, b):
        return _distant(a, b)
    if a.span and b.span:
        if a.span.start < b.span.end and b.span.start < a.span.end:
            return PlaceRelation.SAME
        gap = _gap(a.rows, b.rows)
        return PlaceRelation.NEARBY if not gap or (gap <= NEARBY_LINES and not _twins(a, b)) else _distant(a, b)
    gap = _gap(a.lines, b.lines) if a.lines and b.lines else -1
    if gap > MISCOUNTED_LINES or (a.labels and b.labels and set(a.labels).isdisjoint(b.labels)):
        return _distant(a, b)
    if a.quote and b.quote:
        if a.quote in b.quote or b.quote in a.quote:
            return PlaceRelation.SAME
        if gap and _twins(a, b):
            return _distant(a, b)
    if gap > NEARBY_LINES:
        return PlaceRelation.LINKED
    return (
        PlaceRelation.SAME
        if gap == 0
        else PlaceRelation.NEARBY
        if gap > 0 or (a.labels and b.labels)
        else PlaceRelation.UNKNOWN
    )


def _same_file(a: ClaimPlace, b: ClaimPlace) -> bool:
    if a.span and b.span:
        return a.span.piece == b.span.piece
    return f"/{a.path}".endswith(f"/{b.path}") or f"/{b.path}".endswith(f"/{a.path}")


def _gap(a: tuple[int, int], b: tuple[int, int]) -> int:
    return max(0, a[0] - b[1], b[0] - a[1])


def _twins(a: ClaimPlace, b: ClaimPlace) -> bool:
    """Two statements of one pattern, where the same mistake can be made twice."""
    return len(a.quoted & b.quoted) >= TWINS * len(a.quoted | b.quoted)


def _distant(a: ClaimPlace, b: ClaimPlace) -> PlaceRelation:
    mentions = _mention(a, b), _mention(b, a)
    if max(mentions) >= MENTIONED:
        return PlaceRelation.LINKED
    one_function = a.path == b.path and a.scope and a.scope == b.scope
    return (
        PlaceRelation.LINKED
        if (min(mentions) >= MENTIONED / 2 or one_function) and not _twins(a, b)
        else PlaceRelation.APART
    )


def _mention(a: ClaimPlace, b: ClaimPlace) -> float:
    """How much of what only b's quote has is in a's wording. A single word may be there by chance."""
    only_there = b.quoted - a.quoted
    return len(only_there & a.said) / max(3, len(only_there))
