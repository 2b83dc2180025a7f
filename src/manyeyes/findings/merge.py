"""The one list: located, merged and ranked."""

from collections.abc import Sequence

from msgspec.structs import replace

from manyeyes.answers.claim import Claim, ParsedAnswer
from manyeyes.core.result import (
    Finding,
    FindingSource,
    QuoteSpan,
)
from manyeyes.core.severity import SEVERITIES, Severity
from manyeyes.core.stamps import fingerprint
from manyeyes.documents.material import Material
from manyeyes.findings.folding import fold
from manyeyes.findings.grouping import LocatedClaim, group_claims
from manyeyes.findings.locate import Location, Locator

_TRUST = ("verified", "approximate", "none", "not_found")


def merged_findings(
    answers: Sequence[tuple[ParsedAnswer, str]], material: Material | None, locator: Locator | None = None
) -> tuple[Finding, ...]:
    """Each answer comes with its vendor. Without material, no quote is checked."""
    locator = locator or (Locator(material) if material else None)
    sources = [
        LocatedClaim(finding, vendor, number, locator.locate(finding.quote, finding.where) if locator else Location())
        for number, (answer, vendor) in enumerate(answers)
        for finding in answer.claims
    ]
    ranked = sorted(map(_merged, group_claims(sources)), key=_rank)
    taken: dict[str, int] = {}
    return tuple(replace(finding, id=_new_id(finding, taken)) for finding in ranked)


def _merged(group: list[LocatedClaim]) -> Finding:
    """With no id yet, since a clash of ids is settled in the order of rank."""
    severity = _agreed_severity(group)
    lead, _, _, at = min(group, key=lambda source: _fitness_to_lead(source, severity))
    claims = [source.finding for source in group]
    severities = _channels_by_severity(claims)
    return Finding(
        id="",
        severity=severity,
        severities=severities,
        disputed=len(severities) > 1 and len({claim.channel for claim in claims}) > 1,
        title=lead.title,
        path=at.path,
        line=at.line,
        end_line=at.end_line,
        place=at.place,
        removed=at.removed,
        span=QuoteSpan(piece=at.span.piece, start=at.span.start, end=at.span.end) if at.span else None,
        quote=lead.quote,
        quote_status=at.status,
        where=lead.where,
        why=lead.why or next((claim.why for claim in claims if claim.why), ""),
        fix=lead.fix or next((claim.fix for claim in claims if claim.fix), ""),
        vendors=tuple(sorted({source.vendor for source in group})),
        sources=tuple(map(_finding_source, group)),
    )


def _channels_by_severity(claims: list[Claim]) -> dict[Severity, tuple[str, ...]]:
    by_severity = {}
    for severity in SEVERITIES:
        channels = dict.fromkeys(claim.channel for claim in claims if claim.severity == severity)
        if channels:
            by_severity[severity] = tuple(channels)
    return by_severity


def _finding_source(source: LocatedClaim) -> FindingSource:
    claim = source.finding
    return FindingSource(
        channel=claim.channel,
        vendor=source.vendor,
        index=claim.index,
        severity=claim.severity,
        title=claim.title,
        text=claim.text,
        quote_status=source.location.status,
    )


def _agreed_severity(group: list[LocatedClaim]) -> Severity:
    """The median of one vote a vendor, which is its gravest. A tie goes to the graver."""
    votes: dict[str, int] = {}
    for source in group:
        level = SEVERITIES.index(source.finding.severity)
        votes[source.vendor] = min(level, votes.get(source.vendor, level))
    return SEVERITIES[sorted(votes.values())[(len(votes) - 1) // 2]]


def _fitness_to_lead(source: LocatedClaim, severity: str) -> tuple[int | bool, ...]:
    finding, location = source.finding, source.location
    trust = _TRUST.index(location.status)
    return trust, not location.settled, not finding.why, finding.severity != severity, not finding.fix


def _rank(finding: Finding) -> tuple[object, ...]:
    return (
        finding.quote_status == "not_found",
        SEVERITIES.index(finding.severity),
        -len(finding.vendors),
        _TRUST.index(finding.quote_status),
        finding.path or "",
        finding.span.start if finding.span else 0,
    )


def _new_id(finding: Finding, taken: dict[str, int]) -> str:
    """`taken` counts the clashes on each id, so that many equal findings do not retry the same ones."""
    seed = f"{finding.path}\n{fold(finding.quote)}\n{finding.title}"
    first = name = _digest(seed)
    while name in taken:
        taken[first] += 1
        name = _digest(f"{seed}\n{taken[first]}")
    taken[name] = 0
    return name


def _digest(text: str) -> str:
    return fingerprint(text, 6)
