"""The outline of an answer, which both the verdict and the parser need: marker, headings, UNASKED."""

import re

MARKER = "REVIEW-COMPLETE"
SEVERITIES = ("critical", "high", "medium", "low")
SEVERITY_WORDS = {
    **{severity: severity for severity in SEVERITIES},
    **dict.fromkeys(("blocker", "p0"), "critical"),
    **dict.fromkeys(("major", "severe", "p1"), "high"),
    **dict.fromkeys(("moderate", "med", "warning", "p2"), "medium"),
    **dict.fromkeys(("minor", "nit", "info", "trivial", "p3"), "low"),
}

_WORD = "|".join(SEVERITY_WORDS)
_NUMBER = r"(?:(?:finding|issue) ?)?#?\d{1,3}[.):]? {0,3}"
_LABEL = rf"(?:severity: ?)?[*_]{{0,2}}(?P<severity>{_WORD})(?: severity)?[*_]{{0,2}}"
_HEADINGS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf" {{0,4}}(?:#{{1,6}} {{0,3}}|[-*•] )?[*_]{{0,2}}(?:{_NUMBER})?(?:[^\w\s\[>]{{1,2}} ?)?[\[【]{_LABEL}[\]】](?!\()(?P<title>.*)",
        rf" {{0,3}}#{{1,6}} [*_]{{0,2}}(?:{_NUMBER})?\(?{_LABEL}(?:\)|:| [-–—] )(?P<title>.*\w.*)",
        rf" {{0,3}}#{{1,6}} (?:{_NUMBER})?(?P<title>.{{1,300}}?) [*_]{{0,2}}[\[(]{_LABEL}[\])][*_]{{0,2}}$",
    )
)
UNASKED = re.compile(r"^ {0,3}(?:#{1,6} {0,3}[*_]{0,2}unasked\b.*|[*_]{0,2}unasked[*_:]{0,3} *)$", re.IGNORECASE | re.MULTILINE)
_DECORATION = " \t\r*_`~#>.!\"'[]<"


def finding_heading(line: str) -> tuple[str, str] | None:
    """Severity and title, if the line opens a finding."""
    for pattern in _HEADINGS:
        if found := pattern.match(line.rstrip()):
            title = found["title"].strip().lstrip("*:–— ").removeprefix("- ").removesuffix("**").strip()
            return SEVERITY_WORDS[found["severity"].casefold()], title
    return None


def split_marker(text: str, marker: str) -> tuple[str, bool]:
    """The text without its end marker, and whether the marker was its last line."""
    head, _, last = text.rstrip().rstrip("`~").rstrip().rpartition("\n")
    if last.strip(_DECORATION).casefold() != marker.strip(_DECORATION).casefold():
        return text, False
    fences = re.findall(r"(?m)^ {0,3}```", head)
    if len(fences) % 2:  # the fence that was opened around the marker
        head = re.sub(r"```\w{0,12}\Z", "", head.rstrip())
    return head.rstrip(), True


def without_thinking(text: str) -> str:
    """Drops the reasoning block that some servers leave in the text. An unclosed one means no answer."""
    if opening := re.match(r"\s*<(think|thinking|thought|reasoning)>", text):
        return text.partition(f"</{opening[1]}>")[2].lstrip()
    return text
