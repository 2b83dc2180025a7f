"""Cuts an answer into blocks: its findings, its UNASKED section and the prose around them."""

import re
from dataclasses import dataclass, field
from typing import Literal

from manyeyes.answers.fields import end_of_passage, is_fence, split_label
from manyeyes.answers.headings import SEVERITY_WORDS, UNASKED_HEADING, FindingHeading, finding_heading, plain_title
from manyeyes.core.patterns import lazy
from manyeyes.core.severity import Severity

BlockKind = Literal["finding", "unasked", "prose"]

_SECTION_HEADING = lazy(r" {0,3}(?P<level>#{1,6}) (?P<title>.*)")

# A line that looks like a title, because it starts with hashes, bold marks or a number. The number is left out.
_TITLE_START = r" {0,3}(?:#{1,6} |(?=\*\*|\d{1,5}[.)] ))"
_TITLE_NUMBER = r"(?:finding |issue )?\d{1,5}[.):] "
_TITLE_LINE = lazy(rf"{_TITLE_START}(?:{_TITLE_NUMBER})?(?P<title>.+)", re.IGNORECASE)

_SEVERITY_REACH = 5  # lines below a plain title in which its severity may stand
_FENCE_REACH = 3  # lines on each side of a fence that show what it is for


@dataclass
class Block:
    kind: BlockKind
    lines: list[str] = field(default_factory=list)
    severity: Severity = "medium"  # only a finding has one of its own
    title: str = ""

    @property
    def text(self) -> str:
        """Without the blank lines and horizontal rules that stand between findings."""
        lines = self.lines.copy()
        while lines and not lines[-1].strip(" \t-*_="):
            lines.pop()
        return "\n".join(lines).strip("\n")


def outline(text: str) -> list[Block]:
    lines = text.replace("\r\n", "\n").split("\n")
    current = Block("prose")
    blocks = [current]
    inside_wrapper = False  # some models put a fence around the whole answer, or around each finding
    position = 0
    while position < len(lines):
        if not lines[position]:
            current.lines.append("")
            position += 1
            continue

        end = position + 1
        new_block = _block_starting_at(lines, position, current)
        if new_block:
            current = new_block
            blocks.append(current)
        elif _is_wrapping_fence(lines, position, current, inside_wrapper):
            inside_wrapper = not inside_wrapper
        else:
            if current.kind != "prose":
                end = end_of_passage(lines, position)  # a heading inside a fenced quote opens nothing
            current.lines += lines[position:end]
        position = end
    return [block for block in blocks if block.kind != "prose" or block.text]


def of_kind(blocks: list[Block], kind: BlockKind) -> list[Block]:
    return [block for block in blocks if block.kind == kind]


def joined_text(blocks: list[Block], separator: str = "\n") -> str:
    return separator.join(block.text for block in blocks)


def _block_starting_at(lines: list[str], position: int, current: Block) -> Block | None:
    line = lines[position]
    heading = finding_heading(line) or _title_above_severity(lines, position)
    if heading:
        return Block("finding", [line], heading.severity, heading.title)

    unasked = UNASKED_HEADING.match(line.rstrip())
    if unasked:
        first_words = unasked["rest"] or ""
        return Block("unasked", [first_words.strip()])

    if current.kind == "finding" and _ends_finding(line, current):
        return Block("prose", [line])
    return None


def _title_above_severity(lines: list[str], position: int) -> FindingHeading | None:
    """A finding may have a plain title, and give its severity as one of its fields."""
    found = _TITLE_LINE.match(lines[position])
    if not found:
        return None
    own_label, _ = split_label(lines[position])
    if own_label:
        return None

    below = position + 1
    for line in lines[below : below + _SEVERITY_REACH]:
        label, value = split_label(line)
        if line and not label:
            return None
        word = value.strip("*_`[]. ").casefold()
        if label == "severity" and word in SEVERITY_WORDS:
            return FindingHeading(SEVERITY_WORDS[word], plain_title(found["title"]))
    return None


def _ends_finding(line: str, finding: Block) -> bool:
    """Whether the line starts a new section, at the level of the finding's heading or above it."""
    section = _SECTION_HEADING.match(line)
    if not section:
        return False
    follows_blank_line = not finding.lines[-1].strip()
    may_be_comment = section["level"] == "#"  # as in a quote of Python or shell code
    if may_be_comment or not follows_blank_line:
        return False

    own_heading = _SECTION_HEADING.match(finding.lines[0][:12])  # only the hashes matter, and a title can be long
    if not own_heading:
        return True
    return len(section["level"]) <= len(own_heading["level"])


def _is_wrapping_fence(lines: list[str], position: int, current: Block, inside_wrapper: bool) -> bool:
    """Whether the line is a fence around the answer, and not around a passage in it."""
    if not is_fence(lines[position]):
        return False
    below = position + 1
    lines_above = lines[max(position - _FENCE_REACH, 0) : position]
    line_before = _first_with_text(lines_above[::-1])
    line_after = _first_with_text(lines[below : below + _FENCE_REACH])

    follows_label = line_before.rstrip("*_ ").endswith((":", "："))
    if current.kind == "finding" and follows_label:
        return False
    if finding_heading(line_after) or UNASKED_HEADING.match(line_after):
        return True
    if not inside_wrapper:
        return not line_before and position < _FENCE_REACH
    if not line_after or is_fence(line_after):
        return True
    opens_passage = end_of_passage(lines, position) > below
    return not opens_passage


def _first_with_text(lines: list[str]) -> str:
    for line in lines:
        if line.strip():
            return line
    return ""
