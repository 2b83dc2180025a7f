"""What `hunt check --json` prints, field for field."""

from typing import Literal

from msgspec import Struct

from manyeyes.core.result import ReportedProblem
from manyeyes.hunt.check.diagnosis import Bucket

CheckVerdict = Literal["right", "wrong", "cannot_tell"]


class EvidenceLine(Struct, frozen=True):
    bucket: Bucket
    file: str
    line: int | None
    text: str


class TargetRecount(Struct, frozen=True, kw_only=True):
    """A recount that failed has an error and no numbers."""

    target: str
    since: str
    merged: int | None = None
    merged_later: int | None = None  # after the hunt, which therefore cannot have missed them
    error: ReportedProblem | None = None


class Recount(Struct, frozen=True, kw_only=True):
    merged: int | None  # None unless every target was counted
    window_assumed: bool
    targets: tuple[TargetRecount, ...]


class NextStep(Struct, frozen=True):
    """`apply_now` is small and reversible, `delegate` changes code, and `hand_over` needs a person."""

    kind: Literal["apply_now", "delegate", "hand_over", "none"]
    text: str
    command: str | None = None


class HuntCheckResult(Struct, frozen=True, kw_only=True):
    schema: int = 1
    verdict: CheckVerdict
    buckets: tuple[Bucket, ...]
    report: str | None
    ran_at: str | None
    reported_prs: int | None
    evidence: tuple[EvidenceLine, ...]
    faults: tuple[str, ...]
    doubts: tuple[str, ...]
    lane_files: dict[str, int]  # the size of each, in bytes
    recount: Recount
    rate_limit: str | None  # whose limit was hit, in a sentence
    next_step: NextStep
