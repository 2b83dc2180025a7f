"""The ranked findings, and their filters."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from manyeyes.core.answer import SEVERITIES
from manyeyes.core.result import (
    Finding,
    Result,
)
from manyeyes.core.wording import count
from manyeyes.report.html.markup import badge, inline, text, writing

_STATUS = {"new": "new", "open": "still open"}
_VERDICTS = {"upheld": "Upheld", "refuted": "Refuted", "unclear": "Left undecided", "failed": "Could not be challenged"}


def ratings(finding: Finding) -> dict[str, str]:
    """Each channel that reported it, with the gravest severity that it gave."""
    given = [(source.channel, source.severity) for source in finding.sources]
    gravest = dict(sorted(given, key=lambda pair: -SEVERITIES.index(pair[1])))
    return {channel: gravest[channel] for channel, _ in given}


def finding_list(result: Result, marked: Container[int]) -> Iterator[str]:
    findings = result.findings
    if findings:
        yield _filters(findings)
        yield f'<div class="cards{" many" if len(findings) > 100 else ""}">'
        for number, finding in enumerate(findings, 1):
            yield from _card(number, finding, result.reviews.vendors, marked=number in marked)
        yield "</div>"
    if dismissed := result.dismissed:
        yield f'<p class="quiet">Not listed: {count(len(dismissed), "dismissed finding")}.</p>'


def _filters(findings: Sequence[Finding]) -> str:
    """Hidden until the script shows them."""
    severities = Counter(finding.severity for finding in findings)
    boxes = "".join(
        f'<label class="{severity}"><input type="checkbox" name="severity" value="{severity}" checked>'
        f"{severities[severity]:,} {severity}</label>"
        for severity in SEVERITIES
        if severities[severity]
    )
    channels = sorted({source.channel for finding in findings for source in finding.sources})
    options = "".join(f'<option value="{text(channel)}">{text(channel)}</option>' for channel in channels)
    return (
        f'<form id="filters" role="search" aria-label="Filter the findings" autocomplete="off" hidden>{boxes}'
        f'<select name="reviewer" aria-label="Reviewer"><option value="">All reviewers</option>{options}</select>'
        '<input type="search" name="words" aria-label="Search the findings" placeholder="Search"></form>'
        '<p id="shown" class="quiet" role="status"></p>'
    )


def _card(number: int, finding: Finding, vendors: int, *, marked: bool) -> Iterator[str]:
    severity, place = text(finding.severity), text(_place(finding))
    yield (
        f'<article class="panel finding {severity}{" refuted" if finding.is_refuted else ""}" id="f{number}" '
        f'data-finding="{number}" data-severity="{severity}"><h3><span class="number">{number}</span> '
        f'<bdi>{inline(finding.title)}</bdi></h3><p class="facts">{badge(severity, severity)} '
        + (f'<a class="place" href="#m{number}">{place}</a> ' if marked else f'<bdi class="place">{place}</bdi> ')
        + f'{" ".join(_flags(finding))} <span class="id">id {text(finding.id)}</span></p>'
    )
    if challenge := finding.challenge:
        by = f" by {text(challenge.by)}" if challenge.by else ""
        yield f'<p class="challenge"><b>{_VERDICTS[challenge.verdict]}{by}.</b> {inline(challenge.reason)}</p>'
    if finding.quote:
        yield f'<blockquote dir="auto">{text(finding.quote)}</blockquote>'
    if finding.why:
        yield writing(finding.why)
    if finding.fix:
        yield f'<div class="fix"><b>Fix</b> {writing(finding.fix)}</div>'
    yield from _agreement(finding, vendors)
    yield "</article>"


def _place(finding: Finding) -> str:
    path, line, last = finding.path, finding.line, finding.end_line
    if not path:
        return f"Said to be at: {finding.where}" if finding.where else "No place given"
    if finding.place:
        return f"{path}, {finding.place}"
    return f"{path}{f':{line}' if line else ''}{f'-{last}' if line and last and last != line else ''}"


def _flags(finding: Finding) -> Iterator[str]:
    if finding.is_refuted:
        yield badge("refuted", "warning")
    if finding.quote_status == "not_found":
        yield badge("quote not found in the material", "warning")
    if finding.quote_status == "approximate":
        yield badge("quote not exact")
    if finding.disputed:
        yield badge("severity disputed")
    if finding.removed:
        yield badge("removed line")
    if finding.status:
        yield badge(_STATUS[finding.status])


def _agreement(finding: Finding, vendors: int) -> Iterator[str]:
    agreeing = len(set(finding.vendors))
    vendors = max(vendors, agreeing)
    dots = '<i class="on"></i>' * agreeing + "<i></i>" * (vendors - agreeing)
    names = ", ".join(
        f'<span data-reviewer="{text(channel)}">{text(channel)}</span>'
        + (f" ({text(severity)})" if finding.disputed else "")
        for channel, severity in ratings(finding).items()
    )
    yield (
        f'<details class="sources"><summary><span class="dots" aria-hidden="true">{dots}</span> '
        f"<b>{agreeing} of {count(vendors, 'vendor')}:</b> {names}</summary>"
    )
    for source in finding.sources:
        misquoted = ", with a quote that was not found" if source.quote_status == "not_found" else ""
        yield f"<h4>{text(source.channel)} wrote{misquoted}</h4>{writing(source.text)}"
    yield "</details>"
