"""Cut the material into the pieces that the model reads one at a time."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

FILE_HEADER = re.compile(r"^=== FILE: (.*) ===\r?$", re.MULTILINE)
CODE_SUFFIX = re.compile(r"\.(pyi?|[cm]?[jt]sx?|go|rs|java|kt|swift|[ch]|cc|[ch]pp|cs|rb|php|sh|sql|lua|scala)$", re.I)
PROSE_SUFFIX = re.compile(r"\.(md|markdown|txt|rst|pdf|docx)$", re.I)
CODE_PRESETS = ("code", "security")
DEFINITION = re.compile(r"\s{0,4}(@|(export |pub |async )*(def|class|func|function|fn|public|private|protected)\b)")
PREAMBLE = re.compile(r'\s*($|import\b|from\b|package\b|use\b|#|//|""".*"""$)')
COMMENT_STARTS = ("//", "/*", "#")
LONG_SECTION_LINES = 40
MOST_CODE_CHARS = 2000
MOST_PROSE_CHARS = 4000
FEWEST_CHARS = 200
BREAKS = (r"\n\s*\n", r"\n", r"[.!?。]\s*", r"\s")  # best first: after a paragraph, a line, a sentence or a word


@dataclass(frozen=True)
class Section:
    path: str
    text: str
    is_code: bool


Fits = Callable[[Section], bool]


def split_material(material: str, preset: str, fits: Fits = lambda _: True) -> list[Section]:
    """Code goes function by function. Prose stays as whole as it can, since its faults lie between its parts."""
    sections = []
    for path, text in split_files(material):
        is_code = is_code_file(path, preset)
        pieces = split_functions(text) if is_code else [text]
        for piece in pieces:
            sections += halve_to_fit(Section(path, piece, is_code), fits)
    return sections


def split_files(material: str) -> list[tuple[str, str]]:
    """Each file's path and text. What stands before the first header has no path."""
    files = []
    path = ""
    start = 0
    for header in FILE_HEADER.finditer(material):
        files.append((path, material[start : header.start()]))
        path = header[1]
        start = header.end()
    files.append((path, material[start:]))
    return files


def is_code_file(path: str, preset: str) -> bool:
    if CODE_SUFFIX.search(path):
        return True
    if PROSE_SUFFIX.search(path):
        return False
    return preset in CODE_PRESETS


def split_functions(text: str) -> list[str]:
    pieces = []
    lines: list[str] = []
    for line in text.split("\n"):
        if starts_new_piece(line, lines):
            pieces.append("\n".join(lines))
            lines = []
        lines.append(line)
    pieces.append("\n".join(lines))
    return pieces


def starts_new_piece(line: str, piece_so_far: list[str]) -> bool:
    follows_blank_line = bool(piece_so_far) and not piece_so_far[-1].strip()
    if not follows_blank_line:
        return False
    # Imports alone invite invented findings, so they stay with the first function.
    if all(map(PREAMBLE.match, piece_so_far)):
        return False
    if DEFINITION.match(line) or line.startswith(COMMENT_STARTS):
        return True
    return len(piece_so_far) > LONG_SECTION_LINES


def halve_to_fit(section: Section, fits: Fits) -> list[Section]:
    """Halve a section until the model can take each part. Only blank space is dropped."""
    text = section.text.strip("\r\n")
    if not text.strip():
        return []
    section = replace(section, text=text)
    if len(text) <= FEWEST_CHARS:
        return [section]
    most_chars = MOST_CODE_CHARS if section.is_code else MOST_PROSE_CHARS
    if len(text) <= most_chars and fits(section):
        return [section]
    cut = best_cut(text)
    first_half = replace(section, text=text[:cut])
    second_half = replace(section, text=text[cut:])
    return halve_to_fit(first_half, fits) + halve_to_fit(second_half, fits)


def best_cut(text: str) -> int:
    """The most natural place to cut, within the central half."""
    centre = len(text) // 2

    def distance(place: int) -> int:
        return abs(place - centre)

    for pattern in BREAKS:
        places = [match.end() for match in re.finditer(pattern, text)]
        nearest = min(places, key=distance, default=None)
        if nearest is not None and distance(nearest) <= centre // 2:
            return nearest
    return centre
