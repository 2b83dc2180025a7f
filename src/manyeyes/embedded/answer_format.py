"""The shape that the model's answer is forced into. In JSON, a quotation mark in the code derails a small model."""

import re
from dataclasses import dataclass

from .sections import Section

SEVERITIES = ("critical", "high", "medium", "low")
END = "End"
NO_PROBLEM = "No problem"
MOST_QUOTE_CHARS = 200

# The problem comes first: asked for the quote first, a small model walks down the lines and faults each one.
FINDING_LAYOUT = "Problem: {problem}\nQuote: {quote}\nTitle: {title}\nFix: {fix}\nSeverity: {severity}\n"
WRITTEN_FINDING = re.compile(
    r"^Problem: (?P<problem>.*)\n"
    r"Quote: (?P<quote>.*)\n"
    r"Title: (?P<title>.*)\n"
    r"Fix: (?P<fix>.*)\n"
    r"Severity: (?P<severity>.*)\n",
    re.MULTILINE,
)
LINE_OR_SENTENCE_END = re.compile(r"\n|(?<=[^\d\s]{2}[.!?])\s+")
WORD = re.compile(r"\w\w")
SPECIAL_IN_GRAMMAR = re.compile(r"[\\.+*?()|\[\]{}^$]")


@dataclass(frozen=True, kw_only=True)
class SectionFinding:
    problem: str
    quote: str
    title: str
    fix: str
    severity: str
    path: str = ""  # The section's. The model neither sees nor writes it.


def write_answer(findings: list[SectionFinding]) -> str:
    if not findings:
        return NO_PROBLEM
    answer = ""
    for finding in findings:
        answer += FINDING_LAYOUT.format_map(vars(finding))
    return answer + END


def read_answer(answer: str, path: str) -> list[SectionFinding]:
    """The inverse of `write_answer`. A finding that was cut off is left out."""
    return [SectionFinding(path=path, **match.groupdict()) for match in WRITTEN_FINDING.finditer(answer)]


def answer_grammar(section: Section) -> str:
    """A regular expression for the answer, which lets it quote nothing but the section."""
    quotes = [SPECIAL_IN_GRAMMAR.sub(r"\\\g<0>", quote) for quote in quotable_pieces(section)]
    finding = FINDING_LAYOUT.replace("\n", r"\n").format(
        problem=r"[^\n]{10,300}",
        quote=f"({'|'.join(quotes)})",
        title=r"[^\n]{5,80}",
        fix=r"[^\n]{5,200}",
        severity=f"({'|'.join(SEVERITIES)})",
    )
    return f"({finding}){{1,{most_findings(section)}}}{END}|{NO_PROBLEM}"


def most_findings(section: Section) -> int:
    return 1 if section.is_code else 3


def quotable_pieces(section: Section) -> list[str]:
    """The lines of code, or the sentences of prose, that a finding may quote."""
    raw_pieces = section.text.split("\n") if section.is_code else LINE_OR_SENTENCE_END.split(section.text)
    pieces = []
    for raw_piece in raw_pieces:
        piece = raw_piece.strip()[:MOST_QUOTE_CHARS].rstrip()
        if piece and piece not in pieces:
            pieces.append(piece)
    # A piece without a word, such as a closing bracket, is offered only if there is nothing else.
    worded_pieces = [piece for piece in pieces if WORD.search(piece)]
    return worded_pieces or pieces
