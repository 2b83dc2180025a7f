"""Folds text: removes what a reviewer changes when copying it, which is white space, case, accents and typography."""

import unicodedata
from bisect import bisect_right
from functools import cached_property

_CHUNK_CHARS = 64  # offsets are stored for each chunk, and counted within it

_QUOTATION_MARKS = '"`‘’‚‛“”„‟«»‹›′″「」『』'
_DASHES = "‐‑‒–—―−"
_DROPPED_CATEGORIES = ("Mn", "Cf", "Cc")  # accents, invisible formatting and control characters


def _fold_character(character: str) -> str:
    if character in _QUOTATION_MARKS:
        return "'"
    if character in _DASHES:
        return "-"

    folded = ""
    for part in unicodedata.normalize("NFKD", character).casefold():
        if not part.isspace() and unicodedata.category(part) not in _DROPPED_CATEGORIES:
            folded += part
    return folded


class _FoldTable(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __missing__(self, code: int) -> str:
        folded = _fold_character(chr(code))
        self[code] = folded
        return folded


_FOLDS = _FoldTable()

# The same for ASCII, in the form that `bytes.translate` takes, which is much faster.
_ASCII_FOLDS = bytes(ord(_FOLDS[code] or " ") for code in range(128)).ljust(256)
_ASCII_DROPPED = bytes(code for code in range(128) if not _FOLDS[code])


def fold(text: str) -> str:
    if text.isascii():
        return text.encode().translate(_ASCII_FOLDS, _ASCII_DROPPED).decode()
    return text.translate(_FOLDS)


class FoldedText:
    """A folded text that can translate offsets in both directions."""

    def __init__(self, original: str) -> None:
        self.original = original
        self.text = fold(original)

    def to_original(self, folded_offset: int) -> int:
        chunk = bisect_right(self._chunk_starts, folded_offset) - 1
        remaining = folded_offset - self._chunk_starts[chunk]
        offset = chunk * _CHUNK_CHARS
        for character in self.original[offset : offset + _CHUNK_CHARS]:
            remaining -= len(_FOLDS[ord(character)])
            if remaining < 0:
                break
            offset += 1
        return offset

    def from_original(self, offset: int) -> int:
        chunk = offset // _CHUNK_CHARS
        before_offset = self.original[chunk * _CHUNK_CHARS : offset]
        return self._chunk_starts[chunk] + len(fold(before_offset))

    @cached_property
    def _chunk_starts(self) -> list[int]:
        """Where each chunk of the original starts in the folded text."""
        starts = [0]
        for offset in range(0, len(self.original), _CHUNK_CHARS):
            chunk = self.original[offset : offset + _CHUNK_CHARS]
            starts.append(starts[-1] + len(fold(chunk)))
        return starts
