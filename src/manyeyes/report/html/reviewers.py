"""Who found what, how long each took and at what cost, and their answers in full."""

from collections import Counter
from collections.abc import Iterator, Mapping

from manyeyes.core.result import (
    Finding,
    Result,
    Reviewer,
    TokenCounts,
)
from manyeyes.core.wording import count, dollars, duration, shorten
from manyeyes.report.html.findings import ratings
from manyeyes.report.html.markup import badge, inline, table, text, writing
from manyeyes.report.wording import call_ending, cost_and_tokens, reviewer_name

_SILENT = '<td class="quiet">–</td>'
_ABSENT = '<td class="absent">no review</td>'


def grid(result: Result) -> Iterator[str]:
    if not result.findings:
        return
    calls = [reviewer for reviewer in result.reviewers if not reviewer.never_read]
    rated = [ratings(finding) for finding in result.findings]
    totals = Counter(channel for rating in rated for channel in rating)
    caveats = dict.fromkeys(totals, "") | {reviewer.channel: "no review" for reviewer in calls}
    answered = Counter(reviewer.channel for reviewer in calls if reviewer.ok)
    prose = {answer.channel for answer in result.prose}
    for reviewer in calls:
        if parts := answered[channel := reviewer.channel]:
            partly = f"read {parts} of {reviewer.part_count} parts" if parts < reviewer.part_count else ""
            caveats[channel] = partly or ("free prose" if channel in prose and not totals[channel] else "")
    channels = list(dict.fromkeys([*(reviewer.channel for reviewer in calls), *totals]))
    blank = {channel: _ABSENT if caveats[channel] == "no review" else _SILENT for channel in channels}
    head = [f"{text(name)}<small>{caveats[name] or count(totals[name], 'finding')}</small>" for name in channels]

    def row(number: int, finding: Finding, rating: dict[str, str]) -> str:
        title = f'<span class="number">{number}</span> <bdi>{inline(shorten(finding.title, 100))}</bdi>'
        heading = f'<a href="#f{number}">{title}</a>{" (refuted)" if finding.is_refuted else ""}'
        rated_cells = {name: f"<td>{badge(level, level)}</td>" for name, level in rating.items()}
        cells = (rated_cells.get(name) or blank[name] for name in channels)
        return f'<tr data-finding="{number}"><th scope="row">{heading}</th>{"".join(cells)}</tr>'

    rows = (row(number, *pair) for number, pair in enumerate(zip(result.findings, rated, strict=True), 1))
    yield '<p class="quiet">The severity that each reviewer gave. A dash: it did not report this.</p>'
    yield table("Findings by reviewer", "grid", ["Finding", *head], rows)


def timeline(result: Result) -> Iterator[str]:
    reviewers = result.reviewers
    if not (began := [reviewer for reviewer in reviewers if reviewer.started_at]):
        return
    first = min(reviewer.started_at for reviewer in began)
    length = max(reviewer.started_at + reviewer.seconds - first for reviewer in began)
    rows = (
        f'<tr><th scope="row">{text(reviewer_name(reviewer))}<small>{text(reviewer.model or "")}</small></th>'
        f"<td>{text(call_ending(reviewer))}</td><td>{_bar(reviewer, first, length)}</td>"
        f"<td>{duration(reviewer.seconds)}</td><td>{_tokens(reviewer.tokens)}</td>"
        f"<td>{text(dollars(reviewer.cost_usd))}<small>{text(reviewer.billing or '')}</small></td></tr>"
        for reviewer in reviewers
    )
    yield f'<p class="quiet">In all: {duration(length)}, {text(cost_and_tokens(result))}.</p>'
    yield table("Calls", "timeline", ["Reviewer", "Result", "Timeline", "Time", "Tokens in / out", "Cost"], rows)


def full_answers(result: Result, answers: Mapping[str, str]) -> Iterator[str]:
    for reviewer in result.reviewers:
        if not reviewer.never_read and (answer := answers.get(reviewer.answer or "")):
            yield (
                f'<details class="panel answer"><summary>{text(reviewer_name(reviewer))} '
                f'<span class="quiet">{text(call_ending(reviewer))}</span></summary>{writing(answer)}</details>'
            )


def _bar(reviewer: Reviewer, first: float, length: float) -> str:
    """SVG, because the page's policy allows no style attribute."""
    if not reviewer.started_at or not length:
        return ""
    start = reviewer.started_at - first
    return (
        f'<svg role="img" aria-label="from {duration(start)} to {duration(start + reviewer.seconds)}">'
        f'<rect class="{"ok" if reviewer.ok else "failed"}" x="{min(start / length, 0.99):.1%}" '
        f'width="{max(reviewer.seconds / length, 0.01):.1%}" height="100%" rx="3"/></svg>'
    )


def _tokens(tokens: TokenCounts) -> str:
    return " / ".join("–" if side is None else f"{side:,}" for side in (tokens.input, tokens.output))
