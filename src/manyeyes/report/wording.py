"""The sentences that every report shares."""

from collections import Counter
from collections.abc import Iterator, Sequence

from manyeyes.core.answer import SEVERITIES
from manyeyes.core.result import (
    Finding,
    LeftOutFile,
    Result,
    Reviewer,
)
from manyeyes.core.wording import count, dollars, some_of
from manyeyes.documents.material import LeftOut

_STATES = {
    "running": "still running",
    "interrupted": "interrupted",
    "dry_run": "a dry run, so nothing was reviewed",
    "refused": "nothing was sent, so nothing was reviewed",
    "crashed": "manyeyes crashed",
}


def headline(result: Result) -> str:
    """How many reviews count comes first, whatever else is said."""
    reviews, asked = result.reviews, result.kind == "ask"
    opening = f"{reviews.valid} of {reviews.seated} {'answers' if asked else 'reviews'} count"
    if reviews.valid:
        opening += f" ({count(reviews.vendors, 'vendor')})"
    found = "" if asked else _found(result)
    if result.verdict == "inconclusive":
        return f"{opening}: INCONCLUSIVE, {_why_inconclusive(result)}" + (f"; {found}" if found else "")
    aside = "".join(
        f"; {len(some)} {name}" for name, some in (("gone", result.gone), ("dismissed", result.dismissed)) if some
    )
    return opening if asked else f"{opening}: {found or 'clean, no findings'}{aside}"


def spending(result: Result) -> str:
    reviewers = result.reviewers
    tokens = sum(each.tokens.input or 0 for each in reviewers), sum(each.tokens.output or 0 for each in reviewers)
    cost = dollars(result.cost_usd)
    if result.cost_usd is None and (known := sum(reviewer.cost_usd or 0 for reviewer in reviewers)):
        cost = f"{dollars(known)} and an unknown amount"
    return f"{cost}, {tokens[0]:,} tokens in, {tokens[1]:,} out" if any(tokens) else cost


def standing(reviewer: Reviewer) -> str:
    """How one call ended."""
    if reviewer.problem:
        return "stopped" if reviewer.problem == "cancelled" else f"failed: {reviewer.problem}"
    return "never read" if reviewer.never_read else "counts" if reviewer.counts else "does not count"


def reviewer_name(reviewer: Reviewer) -> str:
    number, parts = reviewer.part
    name = reviewer.channel + (f" part {number}/{parts}" if parts > 1 else "")
    return f"{name} (for {reviewer.answered_for})" if reviewer.answered_for else name


def place_of(finding: Finding) -> str:
    return place_name(finding.path, finding.line, finding.place)


def place_name(path: str | None, line: int | None, place: str | None) -> str:
    if place:
        return f"{path}, {place}"
    return f"{path}:{line}" if line else path or ""


def agreement(finding: Finding, result: Result) -> str:
    backers = len(finding.vendors)
    return f"{backers} of {count(max(backers, result.reviews.vendors), 'vendor')}"


def marks(finding: Finding) -> Iterator[str]:
    """What a reader should know before trusting a finding."""
    if finding.quote_status in ("not_found", "approximate"):
        yield f"quote {finding.quote_status.replace('_', ' ')}"
    if len(finding.severities) > 1:
        yield "rated " + "/".join(severity for severity in SEVERITIES if severity in finding.severities)
    if (ruling := finding.challenge) and ruling.verdict in ("upheld", "refuted"):
        yield f"{ruling.verdict} by {ruling.by}"
    if finding.status:
        yield "new" if finding.status == "new" else "still open"


def left_out_lines(left_out: Sequence[LeftOut | LeftOutFile], most: int = 4) -> Iterator[str]:
    """One line a reason, with what should have been read first."""
    by_reason: dict[tuple[bool, str], list[str]] = {}
    for entry in sorted(left_out, key=lambda entry: not entry.unread):
        by_reason.setdefault((entry.unread, entry.reason), []).append(entry.path)
    for (unread, reason), paths in by_reason.items():
        yield f"{'UNREAD' if unread else 'Left out'}: {some_of(paths, most)} ({reason})"


def gaps(result: Result, most: int = 4) -> Iterator[str]:
    """What was not covered: for everyone, then for single reviewers."""
    yield from left_out_lines(result.material.left_out, most)
    covered = {(each.seat, each.part_number) for each in result.reviewers if each.ok}
    for each in result.reviewers:
        if each.part_count > 1 and (each.seat, each.part_number) not in covered and each.problem != "cancelled":
            yield f"Not read by {each.channel}: {each.covers} ({each.problem})"


def _found(result: Result) -> str:
    severities = Counter(finding.severity for finding in result.findings)
    by_severity = ", ".join(f"{severities[severity]} {severity}" for severity in SEVERITIES if severities[severity])
    parts = [f"{count(len(result.findings), 'finding')} ({by_severity})"] if severities else []
    if result.prose and not severities:
        parts.append(f"{count(len(result.prose), 'answer')} in free prose to read")
    return ", ".join(parts)


def _why_inconclusive(result: Result) -> str:
    reviews = result.reviews
    if result.state in _STATES:
        return _STATES[result.state]
    if reviews.valid < reviews.required:
        return f"{reviews.required} needed"
    if unread := [entry for entry in result.material.left_out if entry.unread]:
        return f"{count(len(unread), 'piece')} of the material went unread"
    return "one small model cannot vouch for it"
