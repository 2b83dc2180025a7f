"""Recognises the lines that open a finding or the UNASKED section."""

import re
from itertools import compress

from manyeyes.core.patterns import lazy
from manyeyes.core.severity import SEVERITIES, Severity

SEVERITY_WORDS: dict[str, Severity] = {
    **{severity: severity for severity in SEVERITIES},
    **dict.fromkeys(("blocker", "p0"), "critical"),
    **dict.fromkeys(("crítico", "crítica", "critique", "kritisch", "критично", "严重"), "critical"),
    **dict.fromkeys(("major", "severe", "important", "p1"), "high"),
    **dict.fromkeys(("alto", "alta", "élevé", "élevée", "haute", "hoch", "высокая", "высокий", "高"), "high"),
    **dict.fromkeys(("moderate", "med", "warning", "p2"), "medium"),
    **dict.fromkeys(("medio", "media", "médio", "média", "moyen", "moyenne", "mittel", "средняя", "中"), "medium"),
    **dict.fromkeys(("minor", "nit", "info", "trivial", "suggestion", "p3"), "low"),
    **dict.fromkeys(("bajo", "baja", "baixa", "bassa", "faible", "niedrig", "низкая", "низкий", "低"), "low"),
}

_WORD = "|".join(SEVERITY_WORDS)
_NUMBER = r"(?:(?:finding|issue) ?)?#?\d{1,5}[.):]? {0,3}(?:[-–—] )?"
_BOLD = r"[*_`]{0,2}"
_ICON = r"(?:[^\w\s\[>#+/\"'-]{1,2} ?)?"
_LABEL = rf"(?:severity: ?)?{_BOLD}(?P<severity>{_WORD})(?: severity)?{_BOLD}"
_HEADINGS = tuple(
    lazy(pattern, re.IGNORECASE)
    for pattern in (
        rf" {{0,4}}(?:#{{1,6}} {{0,3}}|[-*•] )?{_BOLD}(?:{_NUMBER})?{_ICON}[\[【] ?{_LABEL} ?[\]】](?!\()(?P<title>.*)",
        rf" {{0,3}}#{{1,6}} {_BOLD}(?:{_NUMBER})?{_ICON}\(?{_LABEL}(?:\)|[:：]| [-–—|] )(?P<title>.*)",
        rf" {{0,3}}(?:[-*•] |{_NUMBER})?\*\*(?:{_NUMBER})?\(?{_LABEL}(?:\)|[:：]| [-–—|] )(?P<title>.*)",
        rf" {{0,3}}(?:#{{1,6}} |(?:{_NUMBER})?\*\*)(?:{_NUMBER})?(?P<title>.{{1,300}}?) "
        rf"{_BOLD}[\[(]{_LABEL}[\])]{_BOLD}$",
    )
)
_TALLY = lazy(r"[\W\d]*(?:(?:none(?: found)?|n/a|(?:no )?(?:findings?|issues?)(?: found)?)\W*)?", re.IGNORECASE)
UNASKED = lazy(
    r" {0,3}(?:#{1,6} {0,3}[*_]{0,2}unasked\b[^:]{0,40}|[*_]{0,2}unasked[*_]{0,2})(?::[*_]{0,2}(?P<rest>.*)|$)",
    re.IGNORECASE,
)


def finding_heading(line: str) -> tuple[Severity, str] | None:
    """Severity and title, if the line opens a finding."""
    line = line.rstrip()
    hashed, bold, bracketed = "#" in line[:4], "**" in line, "[" in line or "【" in line
    possible = (bracketed, hashed, bold, (hashed or bold) and (bracketed or "(" in line))
    for pattern in compress(_HEADINGS, possible):  # most lines fit none, and each pattern is slow to compile
        if found := pattern.match(line):
            if pattern is not _HEADINGS[0] and _TALLY.fullmatch(found["title"][:40]):  # "**High:** none"
                return None
            return SEVERITY_WORDS.get(found["severity"].casefold(), "medium"), plain_title(found["title"])
    return None


def plain_title(title: str) -> str:
    title = re.sub(r"^[*_`]{0,2}(?:[:\s–—]|- )+", "", title).strip()
    if title.endswith("**") and "**" not in title[2:-2]:
        return title.removeprefix("**").removesuffix("**").strip()
    return title
