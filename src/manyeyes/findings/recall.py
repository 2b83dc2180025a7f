"""Recognises a stored finding in a later review. A false match hides a real bug, so doubt means no."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from manyeyes.core.remembered import RememberedFinding
from manyeyes.core.result import (
    Finding,
)
from manyeyes.findings.candidate_pairs import candidate_pairs
from manyeyes.findings.folding import fold
from manyeyes.findings.place_hint import other_words
from manyeyes.findings.quote_readings import readings
from manyeyes.findings.terms import Vector, dot, terms, unit, weighted

SAME_QUOTE = 0.33
SAME_LINE = 0.45  # the line was edited, or only one of the two quotes it
WORDING_ALONE = 0.65
QUOTE_BONUS = 1.001  # puts any match on the quote before any other
TELLING = 20  # characters of a quote that are enough to know it inside a longer one
EDITED = 0.6
NEARBY_LINES = 3
RUNNER_UP = 0.1  # a second finding on the same line must fit nearly as well as the best

Recallable = Finding | RememberedFinding


class _Known(NamedTuple):
    wording: Vector
    quote: str
    quoted: frozenset[str]
    line: int | None
    place: str | None
    scope: frozenset[str]  # the function or section that the Where names


def match_earlier(current: Sequence[Recallable], earlier: Sequence[Recallable]) -> dict[int, int]:
    """From an index in `current` to the index in `earlier` of the same problem."""
    by_path: dict[str | None, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, findings in enumerate((current, earlier)):
        for index, finding in enumerate(findings):
            by_path[finding.path][side].append(index)
    matches: dict[int, int] = {}
    for today, before in by_path.values():
        if today and before:
            pairs = _match([_known(current[i]) for i in today], [_known(earlier[i]) for i in before])
            matches |= {today[a]: before[b] for a, b in pairs}
    return matches


def _known(finding: Recallable) -> _Known:
    title, why, fix, quote, where = finding.title, finding.why, finding.fix, finding.quote, finding.where
    wording = unit(weighted(title, why, fix, quote, where).items())  # no IDF, which would depend on the other findings
    scope = frozenset(word.casefold() for word in other_words(where, finding.path))
    bare = min(map(fold, readings(quote)), key=len, default="")
    return _Known(wording, bare, frozenset(terms(quote)), finding.line, finding.place, scope)


def _match(today: list[_Known], before: list[_Known]) -> Iterator[tuple[int, int]]:
    """Best pair first, and each stored finding once, unless today's list has it twice in one place."""
    fits = [(fit, a, b) for a, b in _pairs(today, before) if (fit := _fit(today[a], before[b]))]
    turns_today, turns_before = _turns(today), _turns(before)

    def doubt(entry: tuple[float, int, int]) -> tuple[float, ...]:
        fit, a, b = entry
        (turn, turns), (turn_before, as_many) = turns_today[a], turns_before[b]
        distance = abs(turn - turn_before) if turns == as_many else _distance(today[a], before[b])
        return fit < QUOTE_BONUS, distance * bool(today[a].quote), -fit, a, b

    fits.sort(key=doubt)
    done: set[int] = set()
    first: dict[int, tuple[float, _Known]] = {}
    for fit, a, b in fits:
        if a not in done:
            best, holder = first.setdefault(b, (fit, today[a]))
            if holder is today[a] or (best - fit <= RUNNER_UP and _same_spot(holder, today[a])):
                done.add(a)
                yield a, b


def _turns(findings: list[_Known]) -> list[tuple[int, int]]:
    """Which of how many lines with its quote each finding is on. Lines that move keep their order."""
    lines: dict[str, set[int]] = defaultdict(set)
    for known in findings:
        lines[known.quote].add(known.line or 0)
    turns = {(quote, line): turn for quote, each in lines.items() for turn, line in enumerate(sorted(each))}
    return [(turns[known.quote, known.line or 0], len(lines[known.quote])) for known in findings]


def _pairs(today: list[_Known], before: list[_Known]) -> list[tuple[int, int]]:
    if len(today) * len(before) <= 40_000:
        return [(a, b) for a in range(len(today)) for b in range(len(before))]
    both = sorted(enumerate([*today, *before]), key=lambda entry: (entry[1].quote, entry[1].line or 0))
    pairs = candidate_pairs([known.wording for _, known in both], [[(known.quote,)] for _, known in both])
    indexes = (sorted((both[a][0], both[b][0])) for a, b in pairs)
    return [(a, b - len(today)) for a, b in indexes if a < len(today) <= b]


def _fit(a: _Known, b: _Known) -> float:
    """Zero for another problem."""
    if a.scope and b.scope and a.scope.isdisjoint(b.scope) and not (_same_spot(a, b) and (a.line or a.place)):
        return 0
    likeness = dot(a.wording, b.wording)
    if not (a.quote and b.quote):
        if a.place and b.place and a.place != b.place:
            return 0
        return likeness * (likeness >= (SAME_LINE if a.line and a.line == b.line else WORDING_ALONE))
    short, long = sorted((a.quote, b.quote), key=len)
    telling = len(short) >= TELLING or len(short) * 2 >= len(long)
    if short in long and (telling or _close(a, b) or a.scope & b.scope):
        return (likeness + QUOTE_BONUS) * (likeness >= SAME_QUOTE)
    edited = len(a.quoted & b.quoted) >= EDITED * len(a.quoted | b.quoted)
    return likeness * (edited and _same_spot(a, b) and bool(a.line or a.place) and likeness >= SAME_LINE)


def _distance(a: _Known, b: _Known) -> int:
    return abs(a.line - b.line) if a.line and b.line else int(a.place != b.place)


def _close(a: _Known, b: _Known) -> bool:
    return bool(a.line and b.line) and _distance(a, b) <= NEARBY_LINES


def _same_spot(a: _Known, b: _Known) -> bool:
    return (a.line, a.place) == (b.line, b.place)
