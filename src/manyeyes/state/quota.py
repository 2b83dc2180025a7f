"""Which daily allowances are used up, so that later plans do not knock again."""

import time
from typing import NamedTuple

from manyeyes.core.lookup import number_at
from manyeyes.core.outcome import Outcome
from manyeyes.core.wording import duration
from manyeyes.state.store import Store

DAY = 86_400


class Refusal(NamedTuple):
    at: float
    until: float


def refusals() -> dict[str, Refusal]:
    """By quota group, those that still hold. Raises OSError."""
    stored = {group: _refusal(entry) for group, entry in Store.named("quota").read().items()}
    return {group: refusal for group, refusal in stored.items() if refusal.until > time.time()}


def forget() -> list[str]:
    with Store.named("quota").update() as stored:
        groups = [group for group, entry in stored.items() if _refusal(entry).until > time.time()]
        stored.clear()
    return groups


def learn(outcome: Outcome) -> str:
    """Updates the record from one call, and says what happened to it, if anything."""
    group = outcome.channel.quota_group
    refused = outcome.problem is not None and outcome.problem.code == "quota"
    if not group or not (refused or outcome.ok):
        return ""
    try:
        return _note_refusal(group, outcome) if refused else _note_answer(group, outcome)
    except OSError as error:
        return f"QUOTA: the record for {group} could not be {'written' if refused else 'cleared'}: {error}"


def _note_refusal(group: str, outcome: Outcome) -> str:
    now = time.time()
    # The day is that of the call's start: a refusal that crossed midnight speaks of an allowance already renewed.
    until = outcome.resets_at or (outcome.started_at // DAY + 1) * DAY
    if until <= now:
        return f"QUOTA: {group} refused before its reset, so nothing is stored"
    with Store.named("quota").update() as stored:
        stored[group] = Refusal(now, min(until, now + 31 * DAY))._asdict()
    return f"QUOTA: {group} is used up; plans skip it for {duration(until - now)}"


def _note_answer(group: str, outcome: Outcome) -> str:
    if group not in refusals():
        return ""
    with Store.named("quota").update() as stored:
        if _refusal(stored.get(group)).at >= outcome.started_at:
            return f"QUOTA: {group} refused after this call began, so the record stands"
        stored.pop(group, None)
    return f"QUOTA: {group} answered, so its record is cleared"


def _refusal(entry: object) -> Refusal:
    return Refusal(number_at(entry, "at") or 0, number_at(entry, "until") or 0)
