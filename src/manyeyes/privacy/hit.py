"""Where a detector found something. A hit never holds the value."""

from collections.abc import Callable, Iterable
from typing import NamedTuple


class Hit(NamedTuple):
    start: int
    end: int
    kind: str


def without_overlaps(hits: Iterable[Hit]) -> list[Hit]:
    """In text order, with overlapping hits joined, so that no part of either is left showing."""
    joined: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (hit.start, -hit.end)):
        if joined and hit.start < joined[-1].end:
            joined[-1] = joined[-1]._replace(end=max(hit.end, joined[-1].end))
        else:
            joined.append(hit)
    return joined


def replace_hits(text: str, hits: Iterable[Hit], stand_in: Callable[[Hit], str]) -> str:
    pieces, position = [], 0
    for hit in without_overlaps(hits):
        pieces += [text[position : hit.start], stand_in(hit)]
        position = hit.end
    return "".join([*pieces, text[position:]])
