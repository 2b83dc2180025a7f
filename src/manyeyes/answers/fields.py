"""Reads the labelled fields of a finding, such as "Quote:" and "Why:", and the fenced passages in them."""

import re
from typing import NamedTuple

from manyeyes.core.patterns import lazy

# For each field, the labels that reviewers give it.
_LABELS = {
    "where": (
        "where|location|file|path"  # English
        "|dónde|ubicación|où|emplacement|wo|ort|stelle|onde|local|dove|где|место|位置|場所|위치"
    ),
    "quote": (
        "quote|quotation|evidence|excerpt|snippet|code"  # English
        "|cita|citation|zitat|citação|citazione|цитата|引用|引文|인용"
    ),
    "why": (
        "why|why it matters|problem|issue|reason|impact|description|explanation"  # English
        "|por qué|porqué|motivo|pourquoi|warum|begründung|grund|por que|por quê|perché"
        "|почему|причина|原因|为什么|理由|이유"
    ),
    "fix": (
        "fix|suggested fix|suggestion|recommendation|solution|remediation"  # English
        "|solución|corrección|correction|correctif|lösung|korrektur|behebung|correção|correzione"
        "|исправление|修复|修正|建议|수정"
    ),
    "severity": "severity|priority|severidad|gravedad|gravité|schweregrad",
}

# A label at the start of a line, such as "Why:", "- **Why**:" or "#### **Why:**".
_INDENT_AND_BULLET = r"[ \t]{0,6}(?:[-*•] |#{4,6} )?"
_OPENING_EMPHASIS = r"(?P<bold>\*\*|__|\*|_|)"
_ANY_LABEL = "|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items())
_COLON_AND_EMPHASIS = r"(?:(?P=bold) ?[:：]| ?[:：](?P=bold)?)"  # in either order
_LABEL = lazy(f"{_INDENT_AND_BULLET}{_OPENING_EMPHASIS}(?:{_ANY_LABEL}){_COLON_AND_EMPHASIS}", re.IGNORECASE)

# A line that holds only a Markdown fence, perhaps with a language.
_FENCE = lazy(r"\s*+(?P<mark>`{3,}+|~{3,}+) ?(?P<language>[\w+#.-]*+)\s*+$")
_COMPARED_MARKS = 6  # a longer fence is closed by any fence of at least this length

_UNLABELLED = ""


class ClaimFields(NamedTuple):
    """The text under each label, as it was written."""

    where: str
    quote: str
    why: str
    fix: str
    unlabelled: str


def read_fields(finding_text: str) -> ClaimFields:
    """The first line is the finding's heading, which belongs to no field."""
    lines = finding_text.split("\n")[1:]
    lines_under = _lines_by_label(lines)

    def text_under(label: str) -> str:
        text = "\n".join(lines_under.get(label, []))
        return text.strip("\n").rstrip()

    return ClaimFields(
        where=text_under("where"),
        quote=text_under("quote"),
        why=text_under("why"),
        fix=text_under("fix"),
        unlabelled=text_under(_UNLABELLED),
    )


def split_label(line: str) -> tuple[str, str]:
    """The name of the field that the line opens, and the rest of the line. The name is empty if it opens none."""
    found = _LABEL.match(line)
    if found:
        for name in _LABELS:
            if found[name]:
                return name, line[found.end() :].strip()
    return _UNLABELLED, line


def is_fence(line: str) -> bool:
    return bool(_FENCE.match(line))


def end_of_passage(lines: list[str], start: int) -> int:
    """The index after the fenced passage that opens at `start`, or after that one line if none does.

    A fence that was left open counts as one line, so that it cannot swallow the findings after it.
    """
    next_line = start + 1
    _, after_label = split_label(lines[start])
    opening = _FENCE.match(after_label)
    if not opening:
        return next_line

    mark = opening["mark"][:_COMPARED_MARKS]
    for position in range(next_line, len(lines)):
        label, after_label = split_label(lines[position])
        fence = _FENCE.match(after_label)
        if not fence or not fence["mark"].startswith(mark):
            continue
        opens_another = label or fence["language"] or _is_bare_quote_label(lines[position - 1])
        if opens_another:
            return next_line
        return position + 1
    return next_line


def _is_bare_quote_label(line: str) -> bool:
    label, rest = split_label(line)
    return label == "quote" and not rest


def _lines_by_label(lines: list[str]) -> dict[str, list[str]]:
    """A label opens its field only once, and never inside a fenced passage."""
    lines_under: dict[str, list[str]] = {_UNLABELLED: []}
    current = _UNLABELLED
    position = 0
    while position < len(lines):
        end = end_of_passage(lines, position)
        passage = lines[position:end]
        position = end

        label, rest = split_label(passage[0])
        if label not in lines_under:
            current = label
            lines_under[label] = []
            passage[0] = rest
        elif label == "quote" and current == "quote":  # a second passage would spoil the first as an exact quote
            current = _UNLABELLED
        lines_under[current] += passage
    return lines_under
