"""A finding and a round in plain sentences, for the formats that other programs display."""

import os
from collections.abc import Iterator
from pathlib import Path

from manyeyes.core import stamps
from manyeyes.core.result import (
    Finding,
    Result,
)
from manyeyes.core.wording import count
from manyeyes.documents.material import Material

_QUOTES = {"not_found": "Its quote is not in the material.", "approximate": "Its quote is approximate."}


def place(finding: Finding) -> str:
    if not finding.path:
        return str(finding.where)
    if finding.place:
        return f"{finding.path}, {finding.place}"
    line = f":{finding.line}" if finding.line else ""
    return f"{finding.path}{line}{' (a removed line)' if finding.removed else ''}"


def explanation(finding: Finding) -> Iterator[str]:
    """Paragraphs: why, the fix, then who says so and what speaks against it."""
    yield from (f"{label}: {text}" for label, text in (("Why", finding.why), ("Fix", finding.fix)) if text)
    channels = dict.fromkeys(source.channel for source in finding.sources)
    facts = [f"From {', '.join(channels)} ({count(len(finding.vendors), 'vendor')})."]
    if finding.disputed:
        votes = (f"{severity} ({', '.join(voters)})" for severity, voters in finding.severities.items())
        facts.append(f"They differ on severity: {', '.join(votes)}.")
    yield " ".join(filter(None, [*facts, _QUOTES.get(finding.quote_status), f"ID {finding.id}."]))
    if challenge := finding.challenge:
        by = f" ({challenge.by})" if challenge.by else ""
        yield f"Challenge{by}: {challenge.verdict}. {challenge.reason}".strip()


def caveats(result: Result) -> Iterator[str]:
    """What a reader should know after the headline and the gaps. A problem's detail may name local files."""
    for problem in result.problems:
        who = f"{problem.channel}: " if problem.channel else ""
        yield f"{who}{problem.code}. {problem.likely_cause}"
    yield from result.notes
    if dismissed := result.dismissed:
        yield f"Not shown: {count(len(dismissed), 'dismissed finding')}"
    for link in result.links or ():
        if link.status == "dead":
            yield f"Dead link from {', '.join(link.channels)}: {link.url}"


def remarks(result: Result) -> Iterator[tuple[str, str]]:
    """The title and the text of all that was said outside a finding."""
    for title, texts in (("In free prose", result.prose), ("Unasked", result.unasked)):
        yield from ((f"{title}, from {each.channel}", each.text) for each in texts)


def anchor_text(finding: Finding, material: Material | None) -> str:
    """The material's line where the finding starts, which outlasts a move and another choice of quote."""
    text = finding.quote
    if material and (span := finding.span):
        piece = material.pieces[span.piece]
        text = piece.text[piece.text.rfind("\n", 0, span.start) + 1 :].partition("\n")[0]
        text = text[1:] if piece.kind == "diff" else text
    return "".join(text.split())


def from_top(path: str, root: str, top: str) -> str:
    """A path that starts from `root`, as the repository at `top` names it."""
    try:
        return Path(os.path.relpath(Path(root or top, path), top or root or ".")).as_posix()
    except ValueError:  # on another drive
        return Path(path).name


def digest(*parts: object, length: int = 16) -> str:
    return stamps.fingerprint(ascii(parts), length)
