"""Finds a round's Word files again, and says where each commented copy goes."""

from pathlib import Path
from typing import NamedTuple

from manyeyes.core.problems import bad_input
from manyeyes.documents.limits import UnusableError
from manyeyes.documents.material import Material, Piece
from manyeyes.documents.word import read_word
from manyeyes.privacy.secrets.find import mask_secrets
from manyeyes.report.word.comments import with_comments
from manyeyes.review.stored import StoredRound, expecting_shape

_AGAIN = "Review it again, or put back the version that was reviewed."


class Copy(NamedTuple):
    path: Path
    content: bytes
    holds_secret: bool


def word_copies(kept: StoredRound, output: Path | None) -> list[Copy]:
    """`output` is a file or a folder; by default, the round's folder."""
    material = kept.material or Material("")
    if not (pieces := [piece for piece in material.pieces if piece.kind == "word"]):
        raise bad_input("this round reviewed no Word file", "Use --format html for a report to send.")
    if output and len(pieces) > 1 and not output.is_dir():
        raise bad_input(f"this round has {len(pieces)} Word files", "Give --output a folder that exists.")
    copies: list[Copy] = []
    for number, piece in enumerate(pieces, 1):
        source = Path(material.root, piece.path)
        data, holds_secret = _unchanged(source, piece, kept)
        if holds_secret and not output:
            detail = f"{piece.path} holds a secret, and its copy would too"
            raise bad_input(detail, "Rounds hold no secrets, so name another place with --output.")
        path = (output or kept.folder) / f"{source.stem}.comments{source.suffix or '.docx'}"
        if any(copy.path == path for copy in copies):
            path = path.with_stem(f"{path.stem}-{number}")
        with expecting_shape(kept.folder):
            content = with_comments(data, kept.result, material, piece)
        copies.append(Copy(output if output and not output.is_dir() else path, content, holds_secret))
    return copies


def _unchanged(source: Path, piece: Piece, kept: StoredRound) -> tuple[bytes, bool]:
    """Its bytes, and whether a secret was masked. A file that was only saved again still fits the findings."""
    if piece.path == "stdin":
        raise bad_input("the Word file came from stdin, so there is none to copy", "Review it by its name.")
    try:
        data = source.read_bytes()
        found = read_word(piece.path, data)
    except OSError as error:
        raise bad_input(f"cannot read {source}: {error.strerror}", _AGAIN) from None
    except UnusableError:
        found = None
    text = found.pieces[0].text if found else ""
    if not found or piece.text not in (text, kept.redactor.deliverable(mask_secrets(text, kept.redactor.held))):
        raise bad_input(f"{piece.path} has changed since the review", _AGAIN)
    return data, text != piece.text
