"""After a failure: retry, fall back or stop."""

import random
from typing import NamedTuple

from manyeyes.core.channel import Channel
from manyeyes.core.events import Fault
from manyeyes.core.outcome import Outcome

MAX_ATTEMPTS = 3
MAX_WAIT = 120  # seconds; a vendor that asks for more is not having a passing fault
LATE_SECONDS = 25 * 60


class Attempt(NamedTuple):
    number: int
    fault: Fault
    accepted: bool
    started: bool
    seconds_left: float


def retry_wait(channel: Channel, attempt: Attempt, *, has_standby: bool) -> float | None:
    """Seconds until the next attempt, or None if there is to be none."""
    fault = attempt.fault
    free_with_standby = channel.billing == "free" and has_standby
    # A stream that breaks in silence may have been reasoning, and billing, all along.
    maybe_billed = attempt.started or (attempt.accepted and fault.code in ("network", "truncated"))
    if not fault.retryable or attempt.number >= (2 if free_with_standby else MAX_ATTEMPTS):
        return None
    if channel.billing != "free" and maybe_billed:
        return None
    if not channel.provider and not free_with_standby:  # a program has done its own retrying
        return None
    backoff = 0.5 * 2 ** (attempt.number - 1) * random.uniform(0.8, 1.2)
    wait = backoff if fault.retry_after is None else fault.retry_after
    return wait if wait <= MAX_WAIT and wait < attempt.seconds_left else None


class Branch(NamedTuple):
    falls_back: bool
    name: str  # for `free_inround`
    why: str


def was_bought(outcome: Outcome) -> bool:
    """A paid fallback would buy the same model's answer a second time."""
    return outcome.channel.paid and bool(outcome.text.strip())


def after_failure(outcome: Outcome) -> Branch:
    assert outcome.problem
    code = outcome.problem.code
    if code == "cancelled":
        return Branch(False, "", "")
    if outcome.channel.billing != "free":
        return Branch(True, "", f"{code} after a paid answer had begun" if was_bought(outcome) else code)
    if code == "empty":
        return Branch(False, "silence", "it ended cleanly with no answer")
    if outcome.seconds > LATE_SECONDS:
        return Branch(False, "late", f"{code} more than {LATE_SECONDS // 60} minutes in")
    if code == "quota":
        return Branch(True, "quota", "its allowance is used up")
    if outcome.attempts > 1:
        return Branch(True, "retried", f"{code}, also after a retry")
    return Branch(True, "fatal", code)
