"""A round in flight: each answer is on disk as it lands, and the report follows."""

import asyncio
import time
from collections import defaultdict

from msgspec.structs import replace

from manyeyes.channels.plan import Seat
from manyeyes.core.answer import without_thinking
from manyeyes.core.channel import Channel
from manyeyes.core.outcome import Outcome, combined, total_cost
from manyeyes.core.result import CitedLink, Result, RoundState
from manyeyes.engine import progress
from manyeyes.engine.assignment import Assignment, LiveCall, Watcher
from manyeyes.engine.engine import Engine
from manyeyes.findings.locate import Locator
from manyeyes.privacy.half_key import without_half_a_key
from manyeyes.record.run_log import RunLog
from manyeyes.review.conclude import answer_path, build_result, with_verdict
from manyeyes.review.preflight import Prepared
from manyeyes.review.publish import publish, publish_html
from manyeyes.review.resumable import SavedRound
from manyeyes.review.steps.challenge import Challenge
from manyeyes.review.steps.history import History
from manyeyes.review.tally import Tally, read_entry

TICK_SECONDS = 0.25
STATUS_SECONDS = 30  # between plain lines about a call that is still running


class Round(Watcher):
    def __init__(self, prepared: Prepared, record: RunLog, saved: SavedRound) -> None:
        self._prepared, self._record, self._saved = prepared, record, saved
        options, self._lanes = prepared.options, prepared.lanes
        self._entries = [read_entry(lane, outcome, options) for lane in self._lanes for outcome in lane.outcomes]
        self._tally = Tally(self._lanes, self._entries, options)
        self._width = max(len(lane.label(route.name)) for lane in self._lanes for route in lane.seat.routes)
        self._memory = History(prepared.brief.material, record.folder.name)
        self._challenge = Challenge(prepared.brief, record, saved)
        self._locator = Locator(prepared.brief.material)
        self._links: list[CitedLink] = []
        self._changed = False
        self._written: dict[str, int] = {}
        self._announced: dict[str, float] = {}

    async def run(self, engine: Engine) -> None:
        console, planned = self._record.console, self._prepared.plan.startable
        lanes = [lane for lane in self._lanes if lane.ok or lane.seat.channel.name in planned]
        for lane in filter(lambda lane: lane.ok, lanes):  # resumed: its file may have been lost to a full disk
            self._save_answer(lane)
        self._record.deliver_json("material.json", self._prepared.brief.material.as_json())
        self.publish("running")
        ticker = asyncio.create_task(self._keep_current())
        try:
            with console.live(lambda: list(progress.rows(lanes))):
                await engine.ask_all(lanes, self, self._tally.has_quorum)
        finally:
            ticker.cancel()
            self._record.note_versions(engine.probes.versions)
        if self._prepared.options.challenge:
            await self._challenge.run(engine, self.publish("running").findings, self._judges())
        if self._prepared.options.check_links:
            from manyeyes.review.steps.link_checker import check_links

            self._links = await check_links(
                self._readable(by_channel=True), console.redactor.held, console.redactor.terms
            )

    def finish(self, state: RoundState) -> Result:
        result = self.publish(state)
        publish_html(self._record, result, self._prepared.brief.material, self._readable(by_channel=False))
        if result.kind == "review" and (trouble := self._memory.keep(result)):
            self._record.console.say(f"Note: {trouble}")
        return result

    def publish(self, state: RoundState) -> Result:
        """Rewrites the result, the report and the diagnostics."""
        record, by_channel = self._record, defaultdict(list)
        for entry in self._tally.latest():
            by_channel[entry.outcome.channel.name].append(entry.outcome)
        record.sections["channels"] = {name: combined(outcomes).as_json() for name, outcomes in by_channel.items()}
        result = build_result(self._tally, self._prepared.brief, self._locator, record.folder, state, record.problems)
        result = self._memory.apply(self._challenge.apply(result))
        cost = total_cost([result.cost_usd, *self._challenge.costs])
        result = replace(result, cost_usd=cost, links=tuple(self._links))
        return publish(record, with_verdict(result, weak_panel=self._tally.only_embedded()))

    def _judges(self) -> list[Seat]:
        """Only a channel that the plan showed, and that has just proved itself."""
        planned = self._prepared.plan.startable
        names = dict.fromkeys(entry.outcome.channel.name for entry in self._entries if entry.valid)
        return [Seat(planned[name]) for name in names if name in planned and not planned[name].embedded]

    def _readable(self, *, by_channel: bool) -> dict[str, str]:
        """The answers, by channel or by their file."""
        texts: dict[str, str] = defaultdict(str)
        for entry in self._tally.latest():
            channel = entry.outcome.channel
            if entry.outcome.text and not channel.never_read and (entry.answer or not by_channel):
                key = channel.name if by_channel else answer_path(entry.lane.label(channel.name))
                texts[key] += self._record.console.redactor.deliverable(entry.outcome.text) + "\n"
        return texts

    def failed(self, outcome: Outcome, why: str, standby: Channel | None) -> None:
        if outcome.free_inround or standby:
            step = f"falling back to {standby.marked_name}" if standby else "no fallback is started"
            self._record.console.say(f"  in-round: {outcome.channel.name}: {why}; {step}")

    def ended(self, assignment: Assignment, call: LiveCall, outcome: Outcome) -> None:
        record, lane = self._record, assignment
        label = lane.label(outcome.channel.name)
        self._saved.add_outcome(lane, outcome)
        self._save_answer(lane)
        if call.crash:
            record.crashed(call.crash)
        stopped_by_quorum = outcome.problem and outcome.problem.code == "cancelled" and self._tally.has_quorum()
        if outcome.problem and not stopped_by_quorum:
            record.add(outcome.problem)
        self._entries.append(read_entry(lane, outcome, self._prepared.options))
        record.console.progress(progress.ended_line(label, outcome, self._width))
        self._changed = True

    def _save_answer(self, lane: Assignment) -> None:
        outcome = lane.outcomes[-1]
        if outcome.text:
            text = f"{outcome.text}\n\n{lane.task.marker}\n" if outcome.ok else outcome.text
            self._record.deliver(answer_path(lane.label(outcome.channel.name)), text)

    async def _keep_current(self) -> None:
        """Many answers landing at once cost one rewrite, and large ones are rewritten less often."""
        pause = TICK_SECONDS
        while True:
            await asyncio.sleep(pause)
            began = time.monotonic()
            for lane in self._lanes:
                if lane.call:
                    self._follow(lane.label(lane.call.channel.name), lane.call)
            if self._changed:
                self._changed = False
                self.publish("running")
            pause = max(TICK_SECONDS, 10 * (time.monotonic() - began))

    def _follow(self, label: str, call: LiveCall) -> None:
        if call.reply.chars > self._written.get(label, 0):
            self._written[label] = call.reply.chars
            if text := without_half_a_key(without_thinking(call.reply.text)):
                self._record.deliver(answer_path(label), call.task.prompt.restore(text))
        now = time.monotonic()
        if now - self._announced.setdefault(label, now) > STATUS_SECONDS and not self._record.console.is_terminal:
            self._announced[label] = now
            self._record.console.show(f"  {label:<{self._width}}  {progress.state(call)}")
