"""Text without what a reviewer changes when copying it: white space, case, accents and typography."""

import unicodedata
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

CHUNK = 64
_PLAIN = {**dict.fromkeys('"`‘’‚‛“”„‟«»‹›′″「」『』', "'"), **dict.fromkeys("‐‑‒–—―−", "-")}


class _Folds(dict[int, str]):
    def __missing__(self, code: int) -> str:
        parts = _PLAIN.get(chr(code)) or unicodedata.normalize("NFKD", chr(code)).casefold()
        self[code] = "".join(c for c in parts if not c.isspace() and unicodedata.category(c) not in ("Mn", "Cf", "Cc"))
        return self[code]


_FOLDS = _Folds()
_ASCII = bytes(ord(_FOLDS[code] or " ") for code in range(128)).ljust(256)
_BLANK = bytes(code for code in range(128) if not _FOLDS[code])


def fold(text: str) -> str:
    return text.encode().translate(_ASCII, _BLANK).decode() if text.isascii() else text.translate(_FOLDS)


class FoldedText:
    """A folded text that can translate offsets in both directions."""

    def __init__(self, original: str) -> None:
        self.original, self.text = original, fold(original)

    @cached_property
    def _starts(self) -> list[int]:
        chunks = range(0, len(self.original), CHUNK)
        return [0, *accumulate(len(fold(self.original[at : at + CHUNK])) for at in chunks)]

    def to_original(self, offset: int) -> int:
        chunk = bisect_right(self._starts, offset) - 1
        left, at = offset - self._starts[chunk], chunk * CHUNK
        for char in self.original[at : at + CHUNK]:
            if (left := left - len(_FOLDS[ord(char)])) < 0:
                break
            at += 1
        return at

    def from_original(self, offset: int) -> int:
        chunk = offset // CHUNK
        return self._starts[chunk] + len(fold(self.original[chunk * CHUNK : offset]))
