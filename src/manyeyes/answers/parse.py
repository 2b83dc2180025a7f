"""Takes an answer apart, however loosely it keeps to the format."""

import re
from functools import lru_cache
from textwrap import dedent

from manyeyes.answers.all_clear import NOTHING_FOUND, clauses
from manyeyes.answers.claim import Claim, ParsedAnswer
from manyeyes.answers.json_claims import from_json
from manyeyes.answers.outline import Block, fields, is_fence, outline
from manyeyes.answers.prose import describes_problem, says_clean
from manyeyes.answers.refusal import is_refusal
from manyeyes.answers.thinking import without_thinking
from manyeyes.core.marker import MARKER, split_marker
from manyeyes.core.patterns import lazy

REMARK_CHARS = 70  # a shorter line that names no problem is a banner or a greeting
_NOTHING = lazy(
    r"(?:(?:nothing|none)(?: (?:else|further|more|to add|to report|of note))?|n/a"
    r"|nada|rien|nichts|niente|ничего|无|なし)?"
)
_NO_QUOTE = lazy(r"[(\[]?(?:n/a|none|missing|not applicable|[-–—])[)\]]?\.?", re.IGNORECASE)
_WRAPPERS = (("```", "```"), ("``", "``"), ("`", "`"), ('"', '"'), ("“", "”"), ("„", "“"), ("«", "»"), ("「", "」"))
_SENTENCE_ENDS = tuple('.!?。！？`)"”')


def parse_answer(text: str, channel: str, *, cut_off: bool = False) -> ParsedAnswer:
    text, ended = split_marker(without_thinking(text.removeprefix("\ufeff").replace("\r\n", "\n")), MARKER)
    cut_off = cut_off and not ended
    head, _, last = text.rpartition("\n")
    if cut_off and len(last) > 1 and (MARKER.startswith(last) or "## UNASKED".startswith(last)):
        text = head + "\n"
    blocks = outline(text)
    written = [block for block in blocks if block.kind == "finding"]
    findings = [_finding(block, channel, index) for index, block in enumerate(written)]
    unasked = "\n\n".join(block.text for block in blocks if block.kind == "unasked")
    prose = "\n\n".join(block.text for block in blocks if block.kind == "prose")
    if cut_off and written and blocks[-1] is written[-1] and _is_partial(findings, text.endswith("\n")):
        findings.pop()
    if not written and (found := from_json(prose, channel)):
        findings, unasked, prose = found.findings, unasked or found.unasked, found.prose
    clean = not (written or findings or cut_off) and says_clean(prose) and not is_refusal(blocks)
    return ParsedAnswer(
        channel,
        tuple(findings),
        unasked="" if _NOTHING.fullmatch(unasked.casefold().strip(" \n\"'`*_-.。()")) else unasked.strip(),
        prose=_remarks(prose) if findings or clean else prose.strip(),
        clean=clean,
    )


def _finding(block: Block, channel: str, index: int) -> Claim:
    parts = fields(block)
    why = (parts.get("why") or parts[""]).strip()
    return Claim(
        channel,
        index,
        block.severity,
        title=block.title or why.partition("\n")[0],
        where=parts.get("where", "").replace("`", "").strip(),
        quote=_bare_quote(parts.get("quote", "")),
        why=why,
        fix=parts.get("fix", "").strip(),
        text=block.text,
    )


def _bare_quote(quote: str) -> str:
    lines = quote.split("\n")
    if is_fence(lines[0]):
        mark = lines[0].strip()[:3]
        end = max((at for at, line in enumerate(lines) if at and line.strip().startswith(mark)), default=len(lines))
        return dedent("\n".join(lines[1:end])).strip("\n")
    if all(line.lstrip().startswith("> ") for line in lines):
        lines = [line.lstrip()[2:] for line in lines]
    quote = dedent("\n".join(lines)).strip()
    for opening, closing in _WRAPPERS:
        inner = quote[len(opening) : -len(closing)]
        if inner and quote == opening + inner + closing and closing not in inner:
            return inner.strip()
    return "" if _NO_QUOTE.fullmatch(quote) else quote


def _is_partial(findings: list[Claim], line_ended: bool) -> bool:
    """Whether the last finding evidently stops short, going by the habits of the one before."""
    last, before = findings[-1], findings[-2] if len(findings) > 1 else None
    if not (last.why or last.fix) and (not before or before.why or before.fix):
        return bool(before) or not line_ended or "\n" in last.text
    if sum(map(is_fence, last.fix.split("\n"))) % 2 or (before and before.fix and not last.fix):
        return True
    punctuates = not before or before.text.endswith(_SENTENCE_ENDS)
    return punctuates and not line_ended and not last.text.endswith(_SENTENCE_ENDS)


def _remarks(prose: str) -> str:
    """Prose without banners, greetings, bare headings and the all-clear itself."""
    paragraphs = (paragraph.strip() for paragraph in prose.split("\n\n"))
    return "\n\n".join(paragraph for paragraph in paragraphs if any(map(_has_substance, paragraph.split("\n"))))


def _has_substance(line: str) -> bool:
    if len(line) >= REMARK_CHARS:
        return True
    if (
        not line.strip()
        or line.startswith("#")
        or line.rstrip("* ").endswith(":")
        or all(map(NOTHING_FOUND.search, clauses(line)))
    ):
        return False
    return describes_problem(line)


@lru_cache(maxsize=256)
def has_findings_or_all_clear(text: str) -> bool:
    """Whether it holds findings or an all-clear: --fail-on cannot weigh prose."""
    answer = parse_answer(text, "")
    return bool(answer.claims or answer.clean)
