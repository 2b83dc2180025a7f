"""Ask about each section, drop repeats, and write the review as Markdown."""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from . import prompts
from .events import Emit, WorkerError
from .model import Messages, Model, Reply
from .sections import Section, split

TOKENS_PER_FINDING = 300
SAME_TEXT = 0.85
READ_APART = "The material was read in {} separate sections, so a fault that spans two of them could not be seen."


@dataclass(frozen=True)
class Finding:
    path: str
    severity: str
    title: str
    quote: str
    problem: str
    fix: str


def review(model: Model, material: str, preset: str, question: str, emit: Emit) -> Reply:
    def chat(section: Section) -> Messages:
        return prompts.messages(section, preset, question)

    sections = split(material, preset, lambda section: model.size(chat(section)) + room(section) <= model.context)
    if not sections:
        raise WorkerError("empty", "the material holds no text to review")
    for section in sections:  # Fail now, not after minutes of work.
        model.check_fits(chat(section), room(section))
    findings, complete = [], True
    for number, section in enumerate(sections, 1):
        emit({"type": "status", "text": f"reviewing section {number} of {len(sections)}"})
        reply = model.generate(chat(section), room(section), prompts.pattern(section))
        found = [Finding(section.path, **item) for item in prompts.read(reply.text)]
        findings += distinct(found if section.is_code else anchored(found, section))
        complete &= reply.complete
    return Reply(render(findings, len(sections), complete), complete)


def room(section: Section) -> int:
    return TOKENS_PER_FINDING * prompts.most_findings(section)


def anchored(findings: list[Finding], section: Section) -> list[Finding]:
    """Quote the sentence that holds the phrases a finding cites. Drop a finding that invents them all."""
    kept = []
    for finding in findings:
        phrases = [phrase.strip(" .,").casefold() for phrase in re.findall(r'"([^"]+)"', finding.problem)]
        if phrases and not any(phrase in " ".join(section.text.casefold().split()) for phrase in phrases):
            continue
        quotes = [finding.quote, *prompts.quotable(section)]
        scores = [sum(phrase in quote.casefold() for phrase in phrases) for quote in quotes]
        kept.append(replace(finding, quote=quotes[scores.index(max(scores))]))
    return kept


def distinct(findings: list[Finding]) -> list[Finding]:
    """Small models repeat themselves, and copy the prompt's examples."""
    examples = [item["problem"] for _, items in prompts.CODE_EXAMPLES + prompts.PROSE_EXAMPLES for item in items]
    kept: list[Finding] = []
    for finding in findings:
        repeated = any(finding.quote == other.quote or finding.problem == other.problem for other in kept)
        copied = any(SequenceMatcher(None, finding.problem, example).ratio() >= SAME_TEXT for example in examples)
        if not repeated and not copied:
            kept.append(finding)
    return kept


def render(findings: list[Finding], sections: int, complete: bool) -> str:
    ordered = sorted(findings, key=lambda finding: prompts.SEVERITIES.index(finding.severity))
    blocks = [render_finding(finding) for finding in ordered]
    if complete:  # An unfinished review must not claim that there is nothing to find.
        unasked = READ_APART.format(sections) if sections > 1 else "Nothing."
        blocks = [*(blocks or ["No findings."]), f"## UNASKED\n{unasked}"]
    return "\n\n".join(blocks)


def render_finding(finding: Finding) -> str:
    where = f"Where: {finding.path}\n" if finding.path else ""
    return (
        f"### [{finding.severity}] {one_line(finding.title)}\n{where}Quote: {finding.quote}\n"
        f"Why: {one_line(finding.problem)}\nFix: {one_line(finding.fix)}"
    )


def one_line(text: str) -> str:
    return " ".join(text.split())
