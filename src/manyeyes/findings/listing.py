"""The one list: located, merged and ranked."""

from collections.abc import Sequence

from manyeyes.core.answer import SEVERITIES
from manyeyes.core.lookup import Json
from manyeyes.core.stamps import fingerprint
from manyeyes.documents.material import Material
from manyeyes.findings.finding import Answer
from manyeyes.findings.folding import fold
from manyeyes.findings.locate import Location, Locator
from manyeyes.findings.merge import Source, group_sources

_TRUST = ("verified", "approximate", "none", "not_found")


def merged_findings(
    answers: Sequence[tuple[Answer, str]], material: Material | None, locator: Locator | None = None
) -> list[Json]:
    """Each answer comes with its vendor. Without material, no quote is checked."""
    locator = locator or (Locator(material) if material else None)
    sources = [
        Source(finding, vendor, number, locator.locate(finding.quote, finding.where) if locator else Location())
        for number, (answer, vendor) in enumerate(answers)
        for finding in answer.findings
    ]
    findings = sorted(map(_merged, group_sources(sources)), key=_rank)
    taken: dict[str, int] = {}
    return [{"id": _new_id(finding, taken), **finding} for finding in findings]


def _merged(group: list[Source]) -> Json:
    severity = _agreed_severity(group)
    lead, _, _, at = min(group, key=lambda source: _fitness_to_lead(source, severity))
    severities = {
        level: channels
        for level in SEVERITIES
        if (channels := list(dict.fromkeys(s.finding.channel for s in group if s.finding.severity == level)))
    }
    return {
        "severity": severity,
        "severities": severities,
        "disputed": len(severities) > 1 and len({source.finding.channel for source in group}) > 1,
        "title": lead.title,
        **{name: getattr(at, name) for name in ("path", "line", "end_line", "place", "removed")},
        "span": at.span._asdict() if at.span else None,
        "quote": lead.quote,
        "quote_status": at.status,
        "where": lead.where,
        "why": lead.why or next((source.finding.why for source in group if source.finding.why), ""),
        "fix": lead.fix or next((source.finding.fix for source in group if source.finding.fix), ""),
        "vendors": sorted({source.vendor for source in group}),
        "sources": [
            {
                "channel": finding.channel,
                "vendor": vendor,
                **{name: getattr(finding, name) for name in ("index", "severity", "title", "text")},
                "quote_status": location.status,
            }
            for finding, vendor, _, location in group
        ],
    }


def _agreed_severity(group: list[Source]) -> str:
    """The median of one vote a vendor, which is its gravest. A tie goes to the graver."""
    votes: dict[str, int] = {}
    for source in group:
        level = SEVERITIES.index(source.finding.severity)
        votes[source.vendor] = min(level, votes.get(source.vendor, level))
    return SEVERITIES[sorted(votes.values())[(len(votes) - 1) // 2]]


def _fitness_to_lead(source: Source, severity: str) -> tuple[int | bool, ...]:
    finding, location = source.finding, source.location
    trust = _TRUST.index(location.status)
    return trust, not location.settled, not finding.why, finding.severity != severity, not finding.fix


def _rank(finding: Json) -> tuple[object, ...]:
    return (
        finding["quote_status"] == "not_found",
        SEVERITIES.index(finding["severity"]),
        -len(finding["vendors"]),
        _TRUST.index(finding["quote_status"]),
        finding["path"] or "",
        finding["span"]["start"] if finding["span"] else 0,
    )


def _new_id(finding: Json, taken: dict[str, int]) -> str:
    """`taken` counts the clashes on each id, so that many equal findings do not retry the same ones."""
    seed = f"{finding['path']}\n{fold(finding['quote'])}\n{finding['title']}"
    first = name = _digest(seed)
    while name in taken:
        taken[first] += 1
        name = _digest(f"{seed}\n{taken[first]}")
    taken[name] = 0
    return name


def _digest(text: str) -> str:
    return fingerprint(text, 6)
