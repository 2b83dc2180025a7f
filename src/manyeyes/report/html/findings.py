"""The ranked findings as cards, and what their filters offer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from manyeyes.core.result import Finding, Result
from manyeyes.core.severity import SEVERITIES, Severity
from manyeyes.report.html.highlights import Highlight
from manyeyes.report.shared.wording import severity_counts


@dataclass(frozen=True)
class FindingCard:
    number: int
    finding: Finding
    place: str
    is_highlighted: bool  # in the material, so that its place can link there
    ratings: dict[str, Severity]
    agreeing_vendors: int
    all_vendors: int


@dataclass(frozen=True)
class FindingList:
    cards: list[FindingCard]
    severity_counts: dict[Severity, int]
    channels: list[str]


def finding_list(result: Result, highlights: Mapping[int, Sequence[Highlight]]) -> FindingList:
    highlighted: set[int] = set()
    for in_piece in highlights.values():
        highlighted.update(highlight.number for highlight in in_piece)

    cards = []
    channels = set()
    for number, finding in enumerate(result.findings, 1):
        agreeing = len(set(finding.vendors))
        card = FindingCard(
            number=number,
            finding=finding,
            place=_place(finding),
            is_highlighted=number in highlighted,
            ratings=ratings(finding),
            agreeing_vendors=agreeing,
            all_vendors=max(agreeing, result.reviews.vendors),
        )
        cards.append(card)
        channels.update(finding.channels)
    return FindingList(cards, severity_counts(result.findings), sorted(channels))


def ratings(finding: Finding) -> dict[str, Severity]:
    """Each channel that reported it, with the gravest severity that it gave."""
    gravest: dict[str, Severity] = {}
    for source in finding.sources:
        so_far = gravest.get(source.channel, source.severity)
        gravest[source.channel] = min(so_far, source.severity, key=SEVERITIES.index)
    return gravest


def _place(finding: Finding) -> str:
    if not finding.path:
        return f"Said to be at: {finding.where}" if finding.where else "No place given"
    if finding.place:
        return f"{finding.path}, {finding.place}"
    if not finding.line:
        return finding.path
    if finding.end_line and finding.end_line != finding.line:
        return f"{finding.path}:{finding.line}-{finding.end_line}"
    return f"{finding.path}:{finding.line}"
