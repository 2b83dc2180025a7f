"""When each call ran, as a bar within the time of the whole round."""

from collections.abc import Sequence
from dataclasses import dataclass

from manyeyes.core.result import Reviewer

NARROWEST_BAR = 0.01  # as a share of the whole, so that an instant call can still be seen


@dataclass(frozen=True)
class TimelineBar:
    start: float  # in seconds from the start of the round
    end: float
    left: str  # in percent of the whole
    width: str


@dataclass(frozen=True)
class Timeline:
    started_at: float
    seconds: float

    def bar(self, reviewer: Reviewer) -> TimelineBar | None:
        if not reviewer.started_at or not self.seconds:
            return None
        start = reviewer.started_at - self.started_at
        left = min(start / self.seconds, 1 - NARROWEST_BAR)
        width = max(reviewer.seconds / self.seconds, NARROWEST_BAR)
        return TimelineBar(start=start, end=start + reviewer.seconds, left=f"{left:.1%}", width=f"{width:.1%}")


def timeline(reviewers: Sequence[Reviewer]) -> Timeline | None:
    """None if no call was started."""
    started = [reviewer for reviewer in reviewers if reviewer.started_at]
    if not started:
        return None
    first_start = min(reviewer.started_at for reviewer in started)
    last_end = max(reviewer.started_at + reviewer.seconds for reviewer in started)
    return Timeline(started_at=first_start, seconds=last_end - first_start)
