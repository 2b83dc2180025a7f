"""Material from paths and standard input."""

import sys
from collections.abc import Sequence
from pathlib import Path

from manyeyes.core.problems import bad_input
from manyeyes.core.wording import some_of
from manyeyes.documents.material import LeftOut, Material, Piece
from manyeyes.documents.text import NotTextError, decode, read_text


def read_paths(paths: Sequence[str], exclude: Sequence[str] = (), *, scanning: bool = False) -> Material:
    pieces = tuple(_stdin() if path == "-" else Piece(path, read_text(Path(path))) for path in dict.fromkeys(paths))
    name = some_of([piece.path for piece in pieces])
    if not any(piece.text.strip() for piece in pieces):
        raise bad_input(f"there is nothing to review: {name} is empty")
    return Material(name, pieces)


def _stdin() -> Piece:
    try:
        return Piece("stdin", decode(sys.stdin.buffer.read()))
    except NotTextError as error:
        raise bad_input(f"cannot read standard input: {error}") from None


def read_bytes(path: str, data: bytes) -> Material:
    try:
        return Material(path, (Piece(path, decode(data)),))
    except NotTextError:
        return Material(path, left_out=(LeftOut(path, "binary"),))
