"""Which stretches of a text are shown, and how overlapping marks divide them. All in character offsets."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from manyeyes.core.answer import SEVERITIES

CONTEXT_LINES = 3
CONTEXT_CHARACTERS = 400
LONGEST_MARK = 1200  # of a longer one, both ends are shown


class Mark(NamedTuple):
    start: int
    end: int
    number: int
    severity: str
    title: str
    refuted: bool = False


class Run(NamedTuple):
    """A stretch under the same marks."""

    start: int
    end: int
    severity: str  # the gravest
    depth: int


def runs(marks: Sequence[Mark]) -> Iterator[Run]:
    edges = sorted(
        (at, step, "refuted" if mark.refuted else mark.severity)
        for mark in marks
        for at, step in ((mark.start, 1), (mark.end, -1))
    )
    depths, start = dict.fromkeys((*SEVERITIES, "refuted"), 0), 0
    for at, step, severity in edges:
        if at > start and (depth := sum(depths.values())):
            yield Run(start, at, next(name for name, open_marks in depths.items() if open_marks), depth)
        depths[severity] += step
        start = at


def windows(text: str, marks: Sequence[Mark]) -> list[tuple[int, int]]:
    """In order and apart. They hold whole lines, unless the lines are very long."""
    stretches = []
    for start, end, *_ in marks:
        stretches += [(start, end)] if end - start <= LONGEST_MARK else [(start, start + 1), (end - 1, end)]
    joined: list[tuple[int, int]] = []
    for start, end in sorted((_before(text, start), _after(text, end)) for start, end in stretches):
        if joined and start <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _before(text: str, start: int) -> int:
    limit = max(0, start - CONTEXT_CHARACTERS)
    cut, *lines = text[limit:start].split("\n")
    if not lines or (not limit and len(lines) <= CONTEXT_LINES):
        return limit
    return start - len("\n".join([cut, *lines][-min(len(lines), CONTEXT_LINES + 1) :]))


def _after(text: str, end: int) -> int:
    limit = min(len(text), end + CONTEXT_CHARACTERS)
    *lines, _ = text[end:limit].split("\n")
    if not lines or (limit == len(text) and len(lines) <= CONTEXT_LINES):
        return limit
    return end + len("\n".join(lines[: CONTEXT_LINES + 1]))
