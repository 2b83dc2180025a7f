"""Recognises the lines that open a finding or the UNASKED section."""

import re
from typing import NamedTuple

from manyeyes.core.patterns import lazy
from manyeyes.core.severity import SEVERITIES, Severity

_SYNONYMS: dict[Severity, str] = {
    "critical": "blocker p0 crítico crítica critique kritisch критично 严重",
    "high": "major severe important p1 alto alta élevé élevée haute hoch высокая высокий 高",
    "medium": "moderate med warning p2 medio media médio média moyen moyenne mittel средняя 中",
    "low": "minor nit info trivial suggestion p3 bajo baja baixa bassa faible niedrig низкая низкий 低",
}


def _severity_words() -> dict[str, Severity]:
    words: dict[str, Severity] = {severity: severity for severity in SEVERITIES}
    for severity, synonyms in _SYNONYMS.items():
        for word in synonyms.split():
            words[word] = severity
    return words


SEVERITY_WORDS = _severity_words()  # in lower case

# The parts of a heading.
_NUMBER = r"(?:(?:finding|issue) ?)?#?\d{1,5}[.):]? {0,3}(?:[-–—] )?"  # "1." or "Finding 2:"
_EMPHASIS = r"[*_`]{0,2}"
_ICON = r"(?:[^\w\s\[>#+/\"'-]{1,2} ?)?"  # such as a red dot
_LEAD_IN = rf"{_EMPHASIS}(?:{_NUMBER})?{_ICON}"
_SEVERITY_WORD = "|".join(SEVERITY_WORDS)
_SEVERITY = rf"(?:severity: ?)?{_EMPHASIS}(?P<severity>{_SEVERITY_WORD})(?: severity)?{_EMPHASIS}"
_SEVERITY_IN_BRACKETS = rf"[\[【] ?{_SEVERITY} ?[\]】](?!\()"  # with a "(" after it, it is a link
_SEVERITY_AS_LABEL = rf"\(?{_SEVERITY}(?:\)|[:：]| [-–—|] )"  # "High:", "High - " or "(High)"
_TITLE = r"(?P<title>.*)"

# "### [high] Title" is the form that we ask for. A bullet or nothing may take the place of the hashes.
_BRACKETS_FIRST = lazy(
    rf" {{0,4}}(?:#{{1,6}} {{0,3}}|[-*•] )?{_LEAD_IN}{_SEVERITY_IN_BRACKETS}{_TITLE}",
    re.IGNORECASE,
)
# "### High: Title"
_LABEL_AFTER_HASHES = lazy(
    rf" {{0,3}}#{{1,6}} {_LEAD_IN}{_SEVERITY_AS_LABEL}{_TITLE}",
    re.IGNORECASE,
)
# "**High:** Title" or "1. **High** - Title"
_LABEL_IN_BOLD = lazy(
    rf" {{0,3}}(?:[-*•] |{_NUMBER})?\*\*(?:{_NUMBER})?{_SEVERITY_AS_LABEL}{_TITLE}",
    re.IGNORECASE,
)
# "### Title (high)" or "**Title** [high]"
_SEVERITY_LAST = lazy(
    rf" {{0,3}}(?:#{{1,6}} |(?:{_NUMBER})?\*\*)(?:{_NUMBER})?(?P<title>.{{1,300}}?) "
    rf"{_EMPHASIS}[\[(]{_SEVERITY}[\])]{_EMPHASIS}$",
    re.IGNORECASE,
)

# What follows the severity in a summary, such as "**High:** none" or "**Low:** 2 issues".
_COUNT = lazy(r"[\W\d]*(?:(?:none(?: found)?|n/a|(?:no )?(?:findings?|issues?)(?: found)?)\W*)?", re.IGNORECASE)
_COUNT_CHARS = 40

# The closing emphasis and the colon or dash that stand between a severity and its title.
_BEFORE_TITLE = lazy(r"^[*_`]{0,2}(?:[:\s–—]|- )+")

# "## UNASKED" or "**UNASKED:**". The section's text may start on the same line, after a colon.
_UNASKED_AFTER_HASHES = r"#{1,6} {0,3}[*_]{0,2}unasked\b[^:]{0,40}"
_UNASKED_ALONE = r"[*_]{0,2}unasked[*_]{0,2}"
UNASKED_HEADING = lazy(
    rf" {{0,3}}(?:{_UNASKED_AFTER_HASHES}|{_UNASKED_ALONE})(?::[*_]{{0,2}}(?P<rest>.*)|$)",
    re.IGNORECASE,
)


class FindingHeading(NamedTuple):
    severity: Severity
    title: str


def finding_heading(line: str) -> FindingHeading | None:
    """None if the line does not open a finding."""
    line = line.rstrip()
    for form in _possible_forms(line):
        found = form.match(line)
        if not found:
            continue
        title = found["title"]
        if form is not _BRACKETS_FIRST and _COUNT.fullmatch(title[:_COUNT_CHARS]):
            return None
        return FindingHeading(severity_of(found["severity"]), plain_title(title))
    return None


def severity_of(word: str) -> Severity:
    """A word that we do not know counts as medium."""
    return SEVERITY_WORDS.get(word.casefold(), "medium")


def plain_title(title: str) -> str:
    """The title without the punctuation before it, and without bold marks around the whole of it."""
    title = _BEFORE_TITLE.sub("", title).strip()
    is_all_bold = title.endswith("**") and "**" not in title[2:-2]
    if is_all_bold:
        return title.removeprefix("**").removesuffix("**").strip()
    return title


def _possible_forms(line: str) -> list[re.Pattern[str]]:
    """Most lines fit no form, and each pattern is slow to compile, so plain tests come first."""
    has_hash = "#" in line[:4]
    has_bold = "**" in line
    has_bracket = "[" in line or "【" in line

    forms = []
    if has_bracket:
        forms.append(_BRACKETS_FIRST)
    if has_hash:
        forms.append(_LABEL_AFTER_HASHES)
    if has_bold:
        forms.append(_LABEL_IN_BOLD)
    if (has_hash or has_bold) and (has_bracket or "(" in line):
        forms.append(_SEVERITY_LAST)
    return forms
