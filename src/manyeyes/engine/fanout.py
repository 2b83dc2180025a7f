"""Every seat at once, each going down its chain of fallbacks."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from manyeyes.channels.plan import Seat
from manyeyes.core.channel import Channel
from manyeyes.core.outcome import Outcome
from manyeyes.core.wording import dollars
from manyeyes.engine import policy
from manyeyes.engine.call import Call
from manyeyes.engine.engine import Engine
from manyeyes.engine.task import Task
from manyeyes.record.console import Console
from manyeyes.state import quota


@dataclass
class Lane:
    """One seat's work on one part of the material."""

    seat: Seat
    task: Task
    name: str  # of the seat: the channel that first took it
    room: int | None = None  # the size to which the material was cut for this seat
    outcomes: list[Outcome] = field(default_factory=list)
    call: Call | None = None  # the one in flight
    usable: Callable[[str], bool] | None = None  # what the workflow asks of a whole answer besides

    @property
    def ok(self) -> bool:
        last = self.outcomes[-1] if self.outcomes else None
        return last is not None and last.ok and (self.usable is None or self.usable(last.text))

    def label(self, channel: str) -> str:
        number, parts = self.task.part
        return channel if parts == 1 else f"{channel}.part{number}"


class FanOut:
    def __init__(self, engine: Engine, console: Console, landed: Callable[[Lane, Call], None]) -> None:
        self._engine, self._console, self._landed = engine, console, landed
        self._claims: dict[str, str] = {}  # a standby that two seats share answers for only one of them

    async def run(self, lanes: Sequence[Lane], enough: Callable[[], bool] = lambda: False) -> None:
        """Ends when every lane has, or as soon as there is enough; either way no call is left running."""
        self._claims |= {lane.outcomes[-1].channel.name: lane.name for lane in lanes if lane.ok}

        async def work(lane: Lane) -> None:
            await self._run_lane(lane)
            if lane.ok and enough():
                for other in running:
                    other.cancel()

        async with asyncio.TaskGroup() as group:
            running = [group.create_task(work(lane)) for lane in lanes if not lane.ok and not enough()]

    async def _run_lane(self, lane: Lane) -> None:
        channel, waiting = lane.seat.channel, list(lane.seat.standbys)
        while True:
            call = lane.call = Call(self._engine, channel, lane.task, has_standby=bool(waiting))
            try:
                await call.run()
            finally:
                assert call.outcome
                branch = policy.Branch(False, "", "") if call.outcome.ok else policy.after_failure(call.outcome)
                outcome = replace(call.outcome, free_inround=branch.name if lane.seat.standbys or lane.seat.off else "")
                outcome = replace(outcome, warnings=(*outcome.warnings, *self._surprises(outcome)))
                lane.call = None
                lane.outcomes.append(outcome)
                self._landed(lane, call)
                if learned := quota.learn(outcome):
                    self._console.say(learned)
            waiting = [each for each in waiting if self._may_follow(lane, outcome, each)]
            follows = waiting.pop(0) if waiting and branch.falls_back else None
            if outcome.free_inround or follows:
                step = f"falling back to {follows.marked_name}" if follows else "no fallback is started"
                self._console.say(f"  in-round: {channel.name}: {branch.why}; {step}")
            if follows is None:
                return
            channel = follows
            self._claims[channel.name] = lane.name

    def _surprises(self, outcome: Outcome) -> Iterator[str]:
        """Charges that the plan could not foresee."""
        channel, budget = outcome.channel, self._engine.budget
        if outcome.cost_usd and channel.billing == "free" and not channel.web:
            yield f"it is listed as free, but was charged {dollars(outcome.cost_usd)}; correct its `billing`"
        if outcome.cost_usd and budget.spent > budget.limit + 1e-6:
            yield f"the vendor charged more than was foreseen, and --max-cost {budget.limit:g} is passed"

    def _may_follow(self, lane: Lane, failed: Outcome, standby: Channel) -> bool:
        unclaimed = self._claims.get(standby.name, lane.name) == lane.name
        buys_twice = standby.paid and policy.was_bought(failed)
        return unclaimed and not buys_twice and not _same_allowance(failed, standby.quota_group)


def _same_allowance(outcome: Outcome, group: str) -> bool:
    used_up = outcome.problem is not None and outcome.problem.code == "quota"
    return used_up and bool(group) and group == outcome.channel.quota_group
