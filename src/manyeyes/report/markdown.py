"""report.md, compact enough for an assistant to read whole."""

from collections.abc import Iterable, Iterator, Sequence

from manyeyes.core.result import (
    Remark,
    Result,
)
from manyeyes.core.wording import dollars, duration, shorten, some_of
from manyeyes.report.escape import cell, fenced, inline, quoted
from manyeyes.report.wording import agreement, gaps, headline, marks, place_of, reviewer_name, spending, standing


def render_markdown(result: Result) -> str:
    blocks = [f"# {headline(result)}"]
    if result.material.name:
        blocks.append(f"Material: {inline(result.material.name)}. Cost: {spending(result)}.")
    sections = {
        "Not covered": _list(gaps(result, 30)),
        "Problems": _problems(result),
        "Notes": _list(result.notes),
        "Findings": _findings(result),
        "Answers" if result.kind == "ask" else "In free prose": _texts(result.prose),
        "Unasked": _texts(result.unasked),
        "Gone since the last review": _list(f"[{each.severity}] {each.title}" for each in result.gone),
        "Links": _list(f"{link.status}: {link.url} {link.detail}" for link in result.links),
        "Reviewers": _reviewers(result),
    }
    for title, content in sections.items():
        if section := list(content):
            blocks += [f"## {title}", *section]
    return "\n\n".join(blocks) + "\n"


def _list(items: Iterable[str]) -> Iterator[str]:
    if lines := [f"- {inline(item)}" for item in items]:
        yield "\n".join(lines)


def _problems(result: Result) -> Iterator[str]:
    for problem in result.problems:
        who = f"{problem.channel}: " if problem.channel else ""
        cause, fix = problem.likely_cause, inline(problem.suggested_fix)
        yield f"- **{who}{problem.code}**: {inline(problem.detail)}\n  Cause: {cause}\n  Fix: {fix}"


def _findings(result: Result) -> Iterator[str]:
    for finding in result.findings:
        yield f"### [{finding.severity}] {inline(finding.title)}"
        sources = some_of(list(dict.fromkeys(source.channel for source in finding.sources)), 8)
        place = inline(place_of(finding) or finding.where)
        facts = [f"`{finding.id}`", place, f"{agreement(finding, result)} ({sources})", *marks(finding)]
        lines = ["; ".join(filter(None, facts))]
        if finding.quote:
            lines.append(fenced("\n".join(finding.quote[:600].split("\n")[:8])))
        lines += [f"{label}: {inline(text)}" for label, text in (("Why", finding.why), ("Fix", finding.fix)) if text]
        if (ruling := finding.challenge) and ruling.verdict != "upheld":
            lines.append(f"Challenge: {ruling.verdict}, {inline(ruling.reason)}")
        titles = dict.fromkeys(source.title for source in finding.sources if source.title != finding.title)
        if titles:
            lines.append(f"Also put as: {inline(some_of([shorten(title, 100) for title in titles], 3))}")
        yield "\n".join(lines)


def _texts(texts: Sequence[Remark]) -> Iterator[str]:
    for text in texts:
        yield f"**{text.channel}**\n{quoted(text.text)}"


def _reviewers(result: Result) -> Iterator[str]:
    rows = [
        [
            reviewer_name(reviewer),
            cell(reviewer.model or ""),
            standing(reviewer),
            duration(reviewer.seconds),
            dollars(reviewer.cost_usd),
            f"`{result.folder}/{reviewer.answer}`" if reviewer.answer else "",
        ]
        for reviewer in result.reviewers
    ]
    if rows:
        head = ["Channel", "Model", "Result", "Time", "Cost", "Answer"]
        yield "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
