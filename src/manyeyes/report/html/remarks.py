"""What stands beside the findings: gaps, problems, notes, free text and links."""

from collections.abc import Iterator, Sequence

from manyeyes.core.result import (
    Remark,
    Result,
)
from manyeyes.report.html.markup import badge, bullets, inline, table, text, writing
from manyeyes.report.html.paths import own_words
from manyeyes.report.wording import call_ending, coverage_gaps

_LINK_STATES = {"unchecked": "could not be checked"}


def coverage(result: Result) -> str:
    reviewers = result.reviewers
    served = {reviewer.seat for reviewer in reviewers if reviewer.ok}
    silent = {reviewer.channel: call_ending(reviewer) for reviewer in reviewers if reviewer.seat not in served}
    noun = "answer" if result.kind == "ask" else "review"
    lines = [*coverage_gaps(result, 30), *(f"No {noun} from {channel} ({why})" for channel, why in silent.items())]
    if not result.reviews.valid:
        lines.insert(0, f"Everything: no {noun} counts")
    if lines:
        return f'<div class="gaps"><h2>Not covered</h2>{bullets(map(text, lines))}</div>'
    return '<p class="quiet">No part of the material was left out.</p>' if result.material.files else ""


def problems(result: Result) -> Iterator[str]:
    for problem in result.problems:
        who = f"{problem.channel}: " if problem.channel else ""
        detail, cause, fix = (
            inline(own_words(words)) for words in (problem.detail, problem.likely_cause, problem.suggested_fix)
        )
        yield (
            f'<div class="panel remark"><h3>{text(who + problem.code)}</h3><p>{detail}</p>'
            f"<dl><dt>Cause</dt><dd>{cause}</dd><dt>Fix</dt><dd>{fix}</dd></dl></div>"
        )


def notes(result: Result) -> Iterator[str]:
    yield bullets(inline(own_words(note)) for note in result.notes)


def texts(entries: Sequence[Remark]) -> Iterator[str]:
    for entry in entries:
        yield f'<div class="panel remark"><h3>{text(entry.channel)}</h3>{writing(entry.text)}</div>'


def unasked(result: Result) -> Iterator[str]:
    if result.unasked:
        yield '<p class="quiet">What the reviewers think matters, although the request did not cover it.</p>'
        yield from texts(result.unasked)


def gone(result: Result) -> Iterator[str]:
    yield bullets(
        f"{badge(finding.severity, finding.severity)} <bdi>{inline(finding.title)}</bdi> "
        f'<bdi class="quiet">{text(finding.path or "")}</bdi>'
        for finding in result.gone
    )


def links(result: Result) -> Iterator[str]:
    """An address is model output, so it cannot be clicked."""
    rows = [
        f'<tr><th scope="row"><code>{text(link.url)}</code></th><td>'
        f"{badge(_LINK_STATES.get(link.status, link.status), 'warning' if link.status == 'dead' else 'plain')}"
        f"<small>{text(link.detail or '')}</small></td><td>{text(', '.join(link.channels))}</td></tr>"
        for link in result.links
    ]
    if rows:
        yield table("Cited links", "links", ["Address", "State", "Cited by"], rows)
