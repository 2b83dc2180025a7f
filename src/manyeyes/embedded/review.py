"""Ask about each section, drop repeats, and write the review as Markdown."""

from dataclasses import dataclass
from difflib import SequenceMatcher

from . import prompts
from .model import Model, Reply
from .sections import split

TOKENS_PER_FINDING = 300
SAME_TEXT = 0.85


@dataclass(frozen=True)
class Finding:
    path: str
    severity: str
    title: str
    quote: str
    problem: str
    fix: str


def review(model: Model, material: str, preset: str, question: str) -> Reply:
    jobs = [
        (section, prompts.messages(section, preset, question), TOKENS_PER_FINDING * prompts.most_findings(section))
        for section in split(material, preset)
    ]
    for _, messages, max_tokens in jobs:  # Fail now, not after minutes of work.
        model.check_fits(messages, max_tokens)
    findings, complete = [], True
    for section, messages, max_tokens in jobs:
        reply = model.generate(messages, max_tokens, prompts.pattern(section))
        findings += [Finding(section.path, **item) for item in prompts.read(reply.text)]
        complete &= reply.complete
    return Reply(render(distinct(findings), complete), complete)


def distinct(findings: list[Finding]) -> list[Finding]:
    """Small models repeat themselves, and copy the prompt's examples."""
    examples = [item["problem"] for _, items in prompts.CODE_EXAMPLES + prompts.PROSE_EXAMPLES for item in items]
    kept: list[Finding] = []
    for finding in findings:
        repeated = any(
            finding.path == other.path
            and (finding.quote == other.quote or (finding.title, finding.problem) == (other.title, other.problem))
            for other in kept
        )
        copied = any(SequenceMatcher(None, finding.problem, example).ratio() >= SAME_TEXT for example in examples)
        if not repeated and not copied:
            kept.append(finding)
    return kept


def render(findings: list[Finding], complete: bool) -> str:
    ordered = sorted(findings, key=lambda finding: prompts.SEVERITIES.index(finding.severity))
    blocks = [render_finding(finding) for finding in ordered]
    if complete:  # An unfinished review must not claim that there is nothing to find.
        blocks = [*(blocks or ["No findings."]), "## UNASKED\nNothing."]
    return "\n\n".join(blocks)


def render_finding(finding: Finding) -> str:
    where = f"Where: {finding.path}\n" if finding.path else ""
    return (
        f"### [{finding.severity}] {one_line(finding.title)}\n{where}Quote: {finding.quote}\n"
        f"Why: {one_line(finding.problem)}\nFix: {one_line(finding.fix)}"
    )


def one_line(text: str) -> str:
    return " ".join(text.split())
