"""What the history keeps of a round, under the field names of its stored files."""

from typing import Self

from msgspec import Struct

from manyeyes.core.result import Finding, Number, QuoteStatus, Reviewer
from manyeyes.core.severity import Severity


class RememberedFinding(Struct, frozen=True, kw_only=True):
    """Enough of a finding to recognise it in a later review."""

    id: str
    severity: Severity
    title: str
    quote: str
    why: str
    fix: str
    path: str | None
    line: int | None
    place: str | None
    where: str
    by: tuple[tuple[str, QuoteStatus], ...]  # each channel that reported it, and how its quote stood

    @classmethod
    def of(cls, finding: Finding) -> Self:
        return cls(
            id=finding.id,
            severity=finding.severity,
            title=finding.title,
            quote=finding.quote,
            why=finding.why,
            fix=finding.fix,
            path=finding.path,
            line=finding.line,
            place=finding.place,
            where=finding.where,
            by=tuple((source.channel, source.quote_status) for source in finding.sources),
        )


class Dismissal(RememberedFinding, frozen=True, kw_only=True):
    root: str  # the folder that `path` starts from
    subject: str  # that of the material which it was found in
    reason: str


class RememberedCall(Struct, frozen=True, kw_only=True):
    channel: str
    counts: bool
    never_read: bool
    problem: str | None
    seconds: Number
    cost_usd: Number | None

    @classmethod
    def of(cls, reviewer: Reviewer) -> Self:
        return cls(
            channel=reviewer.channel,
            counts=reviewer.counts,
            never_read=reviewer.never_read,
            problem=reviewer.problem,
            seconds=reviewer.seconds,
            cost_usd=reviewer.cost_usd,
        )


class RememberedRound(Struct, frozen=True, kw_only=True):
    at: Number  # Unix time
    root: str
    subject: str
    findings: tuple[RememberedFinding, ...]  # the dismissed ones too
    calls: tuple[RememberedCall, ...]
