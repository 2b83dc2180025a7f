"""Material that is too long for one call, cut at natural boundaries. Every character lands in exactly one part."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from manyeyes.documents.material import Material, Piece


class _Chunk(NamedTuple):
    piece: Piece  # its text is the chunk's; its places are those of the whole piece
    first: int
    last: int
    size: int


def split(material: Material, room: int) -> list[Material]:
    """Parts of at most `room` bytes, each named for the span that it covers."""
    groups: list[list[_Chunk]] = []
    used = room + 1
    for chunk in (chunk for piece in material.pieces for chunk in _chunks(piece, room)):
        if used + chunk.size > room:
            groups.append([])
            used = 0
        groups[-1].append(chunk)
        used += chunk.size
    return [
        Material(
            f"{group[0].piece.where(group[0].first)} to {group[-1].piece.where(group[-1].last)}",
            tuple(chunk.piece for chunk in group),
            notes=material.notes,
            support=material.support,
        )
        for group in groups
    ]


def _chunks(piece: Piece, room: int) -> Iterator[_Chunk]:
    header = _size(piece.path) + 20
    room = max(room - header, 40)
    lines = [(index, bit) for index, line in enumerate(_lines(piece.text)) for bit in _bits(line, room)]
    start = 0
    while start < max(len(lines), 1):
        end, used = start, 0
        while end < len(lines) and used + (size := _size(lines[end][1])) <= room:
            end, used = end + 1, used + size
        if end < len(lines):  # the best boundary in the last third; the latest among equals
            end = max(
                range(end, start + (end - start) * 2 // 3, -1), key=lambda at: _worth(lines[at - 1][1], lines[at][1])
            )
        text = "".join(bit for _, bit in lines[start:end])
        first, last = (lines[start][0], lines[end - 1][0]) if lines else (0, 0)
        yield _Chunk(replace(piece, text=text), first, last, _size(text) + header)
        start = max(end, 1)


def _worth(before: str, after: str) -> int:
    if after.startswith("@@ "):
        return 4
    if not before.strip():
        return 3 if after[:1].strip() else 2
    return 1 if before.endswith("\n") else 0


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [line + "\n" for line in whole] + ([rest] if rest else [])


def _bits(line: str, room: int) -> Iterator[str]:
    """A line that is longer than a part is cut at spaces, where it has any."""
    start, width = 0, max(1, room // 4)
    if _size(line) > room:
        while len(line) - start > width:
            end = line.rfind(" ", start + width // 2, start + width) + 1 or start + width
            yield line[start:end]
            start = end
    yield line[start:]


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))
