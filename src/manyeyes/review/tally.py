"""Which answers count, and the verdict that follows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from manyeyes.core.outcome import Outcome
from manyeyes.engine.assignment import Assignment
from manyeyes.findings.finding import Answer
from manyeyes.findings.parse import can_be_weighed, parse_answer
from manyeyes.review.options import Options

_NOT_A_REVIEW = ("echo", "refused", "overflow")


@dataclass(frozen=True)
class ReadOutcome:
    """One call, and what could be read from its answer."""

    lane: Assignment
    outcome: Outcome
    answer: Answer | None
    valid: bool


def read_entry(lane: Assignment, outcome: Outcome, options: Options) -> ReadOutcome:
    name = outcome.channel.name
    if outcome.channel.never_read or (outcome.problem and outcome.problem.code in _NOT_A_REVIEW):
        return ReadOutcome(lane, outcome, None, valid=False)
    if options.ask:
        return ReadOutcome(lane, outcome, Answer(name, prose=outcome.text), valid=outcome.ok)
    answer = parse_answer(outcome.text, name, cut_off=not outcome.ok)
    return ReadOutcome(
        lane, outcome, answer, valid=outcome.ok and (not options.fail_on or can_be_weighed(outcome.text))
    )


@dataclass(frozen=True)
class Tally:
    lanes: Sequence[Assignment]
    entries: Sequence[ReadOutcome]
    options: Options

    @property
    def seated(self) -> int:
        return len({lane.name for lane in self.lanes if not lane.seat.channel.never_read})

    @property
    def required(self) -> int:
        return self.options.required(self.seated)

    def valid_seats(self) -> dict[str, list[ReadOutcome]]:
        """A review counts once every part of the material has a valid answer."""
        parts: dict[str, list[ReadOutcome]] = defaultdict(list)
        for entry in self.entries:
            if entry.valid and not entry.lane.seat.channel.never_read:
                parts[entry.lane.name].append(entry)
        return {name: entries for name, entries in parts.items() if len(entries) == entries[0].lane.task.part[1]}

    def has_quorum(self) -> bool:
        return bool(self.options.quorum) and len(self.valid_seats()) >= max(self.options.quorum or 0, self.required)

    def latest(self) -> list[ReadOutcome]:
        """In the plan's order. A resumed call replaces the one that failed."""
        by_call = {(entry.lane.name, entry.lane.label(entry.outcome.channel.name)): entry for entry in self.entries}
        order = {id(lane): index for index, lane in enumerate(self.lanes)}
        return sorted(by_call.values(), key=lambda entry: order[id(entry.lane)])

    def only_embedded(self) -> bool:
        valid = self.valid_seats().values()
        return bool(valid) and all(entries[0].outcome.channel.embedded for entries in valid)
