"""Ask about each section, drop repeats, and write the review as Markdown."""

import re
from dataclasses import replace
from difflib import SequenceMatcher

from .answer_format import SEVERITIES, SectionFinding, answer_grammar, most_findings, quotable_pieces, read_answer
from .events import Emit, WorkerError, one_line
from .model import GeneratedText, Model
from .prompts import CODE_EXAMPLES, PROSE_EXAMPLES, review_chat
from .sections import Section, split_material

TOKENS_PER_FINDING = 300
SIMILARITY_OF_A_COPY = 0.85
CITED_PHRASE = re.compile(r'"([^"]+)"')
READ_APART = "The material was read in {} separate sections, so a fault that spans two of them could not be seen."


def review(model: Model, material: str, preset: str, question: str, emit: Emit) -> GeneratedText:
    def fits(section: Section) -> bool:
        return model.fits(review_chat(section, preset, question), answer_tokens(section))

    sections = split_material(material, preset, fits)
    if not sections:
        raise WorkerError("empty", "the material holds no text to review")
    for section in sections:  # Fail now, not after minutes of work.
        model.check_fits(review_chat(section, preset, question), answer_tokens(section))

    findings = []
    complete = True
    for number, section in enumerate(sections, 1):
        emit({"type": "status", "text": f"reviewing section {number} of {len(sections)}"})
        chat = review_chat(section, preset, question)
        answer = model.generate(chat, answer_tokens(section), answer_grammar(section))
        findings += usable_findings(answer.text, section)
        if not answer.complete:
            complete = False
    return GeneratedText(render_review(findings, len(sections), complete), complete)


def answer_tokens(section: Section) -> int:
    return TOKENS_PER_FINDING * most_findings(section)


def usable_findings(answer: str, section: Section) -> list[SectionFinding]:
    """Small models invent phrases, quote the wrong sentence, repeat themselves and copy the prompt's examples."""
    kept: list[SectionFinding] = []
    for finding in read_answer(answer, section.path):
        phrases = cited_phrases(finding)
        if phrases and not section.is_code:
            if not holds_any(section, phrases):
                continue
            finding = replace(finding, quote=best_quote(finding, section, phrases))
        if not is_repeat(finding, kept) and not is_copied_example(finding):
            kept.append(finding)
    return kept


def cited_phrases(finding: SectionFinding) -> list[str]:
    """What the finding's problem puts in quotation marks, in folded case."""
    phrases = CITED_PHRASE.findall(finding.problem)
    return [phrase.strip(" .,").casefold() for phrase in phrases]


def holds_any(section: Section, phrases: list[str]) -> bool:
    text = one_line(section.text.casefold())
    return any(phrase in text for phrase in phrases)


def best_quote(finding: SectionFinding, section: Section, phrases: list[str]) -> str:
    """The sentence that holds the most of the phrases. In a tie, the finding keeps its own quote."""

    def phrases_held(quote: str) -> int:
        return sum(phrase in quote.casefold() for phrase in phrases)

    return max([finding.quote, *quotable_pieces(section)], key=phrases_held)


def is_repeat(finding: SectionFinding, earlier: list[SectionFinding]) -> bool:
    return any(finding.quote == other.quote or finding.problem == other.problem for other in earlier)


def is_copied_example(finding: SectionFinding) -> bool:
    for example in CODE_EXAMPLES + PROSE_EXAMPLES:
        for shown in example.findings:
            similarity = SequenceMatcher(None, finding.problem, shown.problem).ratio()
            if similarity >= SIMILARITY_OF_A_COPY:
                return True
    return False


def render_review(findings: list[SectionFinding], section_count: int, complete: bool) -> str:
    worst_first = sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))
    blocks = [render_finding(finding) for finding in worst_first]
    if complete:  # An unfinished review must not claim that there is nothing to find.
        if not blocks:
            blocks.append("No findings.")
        unasked = READ_APART.format(section_count) if section_count > 1 else "Nothing."
        blocks.append(f"## UNASKED\n{unasked}")
    return "\n\n".join(blocks)


def render_finding(finding: SectionFinding) -> str:
    lines = [f"### [{finding.severity}] {one_line(finding.title)}"]
    if finding.path:
        lines.append(f"Where: {finding.path}")
    lines.append(f"Quote: {finding.quote}")
    lines.append(f"Why: {one_line(finding.problem)}")
    lines.append(f"Fix: {one_line(finding.fix)}")
    return "\n".join(lines)
