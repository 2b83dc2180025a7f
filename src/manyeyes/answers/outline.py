"""Cuts an answer into findings, UNASKED and the rest, and a finding into its fields."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from manyeyes.answers.headings import SEVERITY_WORDS, UNASKED, finding_heading, plain_title
from manyeyes.core.patterns import lazy
from manyeyes.core.severity import Severity

_LABELS = {
    "where": "where|location|file|path|dónde|ubicación|où|emplacement|wo|ort|stelle|onde|local|dove|где"
    "|место|位置|場所|위치",
    "quote": "quote|quotation|evidence|excerpt|snippet|code|cita|citation|zitat|citação|citazione|цитата"
    "|引用|引文|인용",
    "why": "why|why it matters|problem|issue|reason|impact|description|explanation|por qué|porqué|motivo|pourquoi|warum"
    "|begründung|grund|por que|por quê|perché|почему|причина|原因|为什么|理由|이유",
    "fix": "fix|suggested fix|suggestion|recommendation|solution|remediation|solución|corrección|correction|correctif"
    "|lösung|korrektur|behebung|correção|correzione|исправление|修复|修正|建议|수정",
    "severity": "severity|priority|severidad|gravedad|gravité|schweregrad",
}
_ANY_LABEL = "|".join(f"(?P<{name}>{words})" for name, words in _LABELS.items())
_FIELD = lazy(
    rf"[ \t]{{0,6}}(?:[-*•] |#{{4,6}} )?(?P<bold>\*\*|__|\*|_|)(?:{_ANY_LABEL})(?:(?P=bold) ?[:：]| ?[:：](?P=bold)?)",
    re.IGNORECASE,
)
_FENCE = lazy(r"\s*+(?P<mark>`{3,}+|~{3,}+) ?(?P<language>[\w+#.-]*+)\s*+$")
_SECTION = lazy(r" {0,3}(?P<level>#{1,6}) (?P<title>.*)")
_TITLE = lazy(r" {0,3}(?:#{1,6} |(?=\*\*|\d{1,5}[.)] ))(?:(?:finding |issue )?\d{1,5}[.):] )?(.+)", re.IGNORECASE)


@dataclass
class Block:
    kind: Literal["finding", "unasked", "prose"]
    lines: list[str] = field(default_factory=list)
    severity: Severity = "medium"  # only a finding has one of its own
    title: str = ""

    @property
    def text(self) -> str:
        lines = self.lines[:]
        while lines and not lines[-1].strip(" \t-*_="):  # blank lines and rules between findings
            lines.pop()
        return "\n".join(lines).strip("\n")


def outline(text: str) -> list[Block]:
    lines = text.replace("\r\n", "\n").split("\n")
    blocks = [Block("prose")]
    at, wrapped = 0, False
    while at < len(lines):
        line, block = lines[at], blocks[-1]
        end = at + 1
        if not line:
            block.lines.append(line)
        elif heading := finding_heading(line) or _heading_above_severity(lines, at):
            blocks.append(Block("finding", [line], *heading))
        elif unasked := UNASKED.match(line.rstrip()):
            blocks.append(Block("unasked", [(unasked["rest"] or "").strip()]))
        elif _FENCE.match(line) and _wraps(lines, at, block, wrapped):
            wrapped = not wrapped
        elif block.kind == "finding" and _starts_section(line, block):
            blocks.append(Block("prose", [line]))
        else:
            end = _end_of_fence(lines, at) if block.kind != "prose" else end
            block.lines += lines[at:end]
        at = end
    return [block for block in blocks if block.kind != "prose" or block.text]


def fields(block: Block) -> dict[str, str]:
    """A finding's text by label; what stands under no label is under ""."""
    found: dict[str, list[str]] = {"": []}
    name = ""
    for first, *fenced in _units(block.text.split("\n")[1:]):
        label, value = labelled(first)
        if label and label not in found:
            name, first = label, value
        elif label == name == "quote":  # a second passage would spoil the first as an exact quote
            name = ""
        found.setdefault(name, []).extend((first, *fenced))
    return {name: "\n".join(lines).strip("\n").rstrip() for name, lines in found.items()}


def labelled(line: str) -> tuple[str, str]:
    """The field that the line opens, or "", and the rest of the line."""
    if found := _FIELD.match(line):
        return next(name for name in _LABELS if found[name]), line[found.end() :].strip()
    return "", line


def is_fence(line: str) -> bool:
    return bool(_FENCE.match(line))


def _units(lines: list[str]) -> Iterator[list[str]]:
    """Single lines, and fenced passages whole."""
    at = 0
    while at < len(lines):
        end = _end_of_fence(lines, at)
        yield lines[at:end]
        at = end


def _end_of_fence(lines: list[str], at: int) -> int:
    """The index after the fence that opens here. A fence left open must not swallow later findings."""
    opening = _FENCE.match(labelled(lines[at])[1])
    if not opening:
        return at + 1
    for end in range(at + 1, len(lines)):
        label, rest = labelled(lines[end])
        if (closing := _FENCE.match(rest)) and closing["mark"].startswith(opening["mark"][:6]):
            opens_another = label or closing["language"] or labelled(lines[end - 1]) == ("quote", "")
            return at + 1 if opens_another else end + 1
    return at + 1


def _wraps(lines: list[str], at: int, block: Block, wrapped: bool) -> bool:
    """Whether this fence stands around the answer, rather than around a passage in it."""
    before = next((line for line in reversed(lines[max(at - 3, 0) : at]) if line.strip()), "")
    after = next((line for line in lines[at + 1 : at + 4] if line.strip()), "")
    if block.kind == "finding" and before.rstrip("*_ ").endswith((":", "：")):
        return False
    if finding_heading(after) or UNASKED.match(after):
        return True
    if wrapped:
        return not after or is_fence(after) or _end_of_fence(lines, at) == at + 1
    return not before and at < 3


def _starts_section(line: str, finding: Block) -> bool:
    section = _SECTION.match(line)
    if not section or finding.lines[-1].strip() or section["level"] == "#":  # a lone # is a comment in a quote
        return False
    own = _SECTION.match(finding.lines[0][:12])
    return not own or len(section["level"]) <= len(own["level"])


def _heading_above_severity(lines: list[str], at: int) -> tuple[Severity, str] | None:
    """A plain title, with the severity as one of its fields."""
    if not (title := _TITLE.match(lines[at])) or labelled(lines[at])[0]:
        return None
    for line in filter(None, lines[at + 1 : at + 6]):
        label, value = labelled(line)
        if label == "severity" and (severity := SEVERITY_WORDS.get(value.strip("*_`[]. ").casefold())):
            return severity, plain_title(title[1])
        if not label:
            break
    return None
