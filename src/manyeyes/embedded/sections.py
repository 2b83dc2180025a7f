"""Cut the material into the pieces that the model reads one at a time."""

import re
from dataclasses import dataclass

FILE_HEADER = re.compile(r"^=== FILE: (.*) ===\r?$", re.MULTILINE)
CODE_SUFFIX = re.compile(r"\.(pyi?|[cm]?[jt]sx?|go|rs|java|kt|swift|[ch]|cc|[ch]pp|cs|rb|php|sh|sql|lua|scala)$", re.I)
PROSE_SUFFIX = re.compile(r"\.(md|markdown|txt|rst|pdf|docx)$", re.I)
DEFINITION = re.compile(r"\s{0,4}(@|(export |pub |async )*(def|class|func|function|fn|public|private|protected)\b)")
PREAMBLE = re.compile(r'\s*($|import\b|from\b|package\b|use\b|#|//|""".*"""$)')
LONG_SECTION_LINES = 40


@dataclass(frozen=True)
class Section:
    path: str
    text: str
    is_code: bool


def split(material: str, preset: str) -> list[Section]:
    """Code goes function by function. Prose stays whole, since its faults lie between its parts."""
    before, *rest = FILE_HEADER.split(material)
    sections = []
    for path, text in [("", before), *zip(rest[::2], rest[1::2], strict=True)]:
        is_code = bool(CODE_SUFFIX.search(path)) or (preset in ("code", "security") and not PROSE_SUFFIX.search(path))
        pieces = functions(text) if is_code else [text]
        sections += [Section(path, piece.strip("\r\n"), is_code) for piece in pieces if piece.strip()]
    return sections


def functions(text: str) -> list[str]:
    pieces: list[list[str]] = [[]]
    for line in text.split("\n"):
        piece = pieces[-1]
        # Imports alone invite invented findings, so they stay with the first function.
        after_gap = bool(piece) and not piece[-1].strip() and not all(map(PREAMBLE.match, piece))
        starts_anew = DEFINITION.match(line) or line.startswith(("//", "/*", "#")) or len(piece) > LONG_SECTION_LINES
        if after_gap and starts_anew:
            pieces.append([])
        pieces[-1].append(line)
    return ["\n".join(piece) for piece in pieces]
