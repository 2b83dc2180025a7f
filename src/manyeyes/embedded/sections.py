"""Cut the material into the pieces that the model reads one at a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

FILE_HEADER = re.compile(r"^=== FILE: (.*) ===\r?$", re.MULTILINE)
CODE_SUFFIX = re.compile(r"\.(pyi?|[cm]?[jt]sx?|go|rs|java|kt|swift|[ch]|cc|[ch]pp|cs|rb|php|sh|sql|lua|scala)$", re.I)
PROSE_SUFFIX = re.compile(r"\.(md|markdown|txt|rst|pdf|docx)$", re.I)
DEFINITION = re.compile(r"\s{0,4}(@|(export |pub |async )*(def|class|func|function|fn|public|private|protected)\b)")
PREAMBLE = re.compile(r'\s*($|import\b|from\b|package\b|use\b|#|//|""".*"""$)')
LONG_SECTION_LINES = 40
MOST_CODE_CHARS = 2000
MOST_PROSE_CHARS = 4000
FEWEST_CHARS = 200
BREAKS = (r"\n\s*\n", r"\n", r"[.!?。]\s*", r"\s")  # best first


@dataclass(frozen=True)
class Section:
    path: str
    text: str
    is_code: bool


def split(material: str, preset: str, fits: Callable[[Section], bool] = lambda _: True) -> list[Section]:
    """Code goes function by function. Prose stays as whole as it can, since its faults lie between its parts."""
    before, *rest = FILE_HEADER.split(material)
    sections = []
    for path, text in [("", before), *zip(rest[::2], rest[1::2], strict=True)]:
        is_code = bool(CODE_SUFFIX.search(path)) or (preset in ("code", "security") and not PROSE_SUFFIX.search(path))
        pieces = functions(text) if is_code else [text]
        sections += [part for piece in pieces for part in shorten(Section(path, piece, is_code), fits)]
    return sections


def shorten(section: Section, fits: Callable[[Section], bool]) -> list[Section]:
    """Halve a section until the model can take each part. Only blank space is dropped."""
    section = replace(section, text=section.text.strip("\r\n"))
    text = section.text
    if not text.strip():
        return []
    limit = MOST_CODE_CHARS if section.is_code else MOST_PROSE_CHARS
    if len(text) <= FEWEST_CHARS or (len(text) <= limit and fits(section)):
        return [section]
    cut = middle(text)
    return [part for half in (text[:cut], text[cut:]) for part in shorten(replace(section, text=half), fits)]


def middle(text: str) -> int:
    """The most natural place to cut, within the central half."""
    centre = len(text) // 2
    for kind in BREAKS:
        if places := [match.end() for match in re.finditer(kind, text) if abs(match.end() - centre) <= centre // 2]:
            return min(places, key=lambda place: abs(place - centre))
    return centre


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
