"""--challenge: each lone or disputed finding goes to another vendor, to uphold or refute from the material."""

import asyncio
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from manyeyes.channels.plan import Seat
from manyeyes.core.fence import fenced, inside
from manyeyes.core.outcome import Outcome
from manyeyes.core.patterns import lazy
from manyeyes.core.problems import Problem, StopError
from manyeyes.core.result import (
    Finding,
    Result,
    Ruling,
    RulingVerdict,
)
from manyeyes.core.wording import count, shorten
from manyeyes.documents.presets import read_preset
from manyeyes.engine.assignment import OnEnd
from manyeyes.engine.engine import Engine
from manyeyes.engine.task import QUICK_ANSWER, Task
from manyeyes.record.run_log import RunLog
from manyeyes.review.prompts.builder import PromptBuilder
from manyeyes.review.resumable import SavedRound

CLAIM_TOKENS = 1_500  # what the claims add to a call, for the estimate
MOST_CLAIMS = 40  # in one call
_RULING = lazy(
    r"(?im)^\W{0,8}(?:claim |finding )?#?(\d{1,3})\W{1,8}(?:(?:is|verdict|ruling)\W{1,8})?"
    r"(upheld|uphold|refuted?|unclear)\b[\s*_:.,\-–—]*(.*)"
)
_AGAIN = "Judge those findings yourself, or rerun with --challenge, which calls every reviewer again."
_VERDICTS: dict[str, RulingVerdict] = {"uph": "upheld", "ref": "refuted", "unc": "unclear"}


@dataclass
class _Hearing:
    seat: Seat
    part: Task
    findings: list[Finding] = field(default_factory=list)


class Challenge:
    """Rulings are saved as they come, so that a resumed round does not buy them again."""

    def __init__(self, brief: PromptBuilder, record: RunLog, saved: SavedRound) -> None:
        self._brief, self._record, self._saved = brief, record, saved
        stored = saved.read_step("challenge")
        self._rulings = msgspec.convert(stored.get("rulings", {}), dict[str, Ruling])
        self.costs: list[float | None] = stored.get("costs", [])

    async def run(self, engine: Engine, findings: Sequence[Finding], judges: Sequence[Seat]) -> None:
        doubtful = [finding for finding in findings if finding.is_doubtful and not self._is_decided(finding)]
        if hearings := list(self._assign(doubtful, judges)):
            self._record.console.say(f"  challenging {count(sum(len(each.findings) for each in hearings), 'finding')}")
            await asyncio.gather(*(self._hear(engine, hearing) for hearing in hearings))

    def apply(self, result: Result) -> Result:
        """Refuted findings stay, after the others."""
        ruled = []
        for finding in result.findings:
            ruling = self._rulings.get(_key(finding)) if finding.is_doubtful else None
            ruled.append(replace(finding, challenge=ruling))
        ruled.sort(key=lambda finding: finding.is_refuted)
        return replace(result, findings=tuple(ruled))

    def _is_decided(self, finding: Finding) -> bool:
        ruling = self._rulings.get(_key(finding))
        return ruling is not None and ruling.verdict != "failed"

    def _assign(self, findings: Sequence[Finding], judges: Sequence[Seat]) -> Iterator[_Hearing]:
        """One hearing for each judge and part, which is what the plan priced."""
        hearings: dict[tuple[str, int], _Hearing] = {}
        for finding in findings:
            options = [
                hearings.setdefault((seat.channel.name, part.part[0]), _Hearing(seat, part))
                for seat, part in self._able_to_judge(finding, judges)
            ]
            if options := [hearing for hearing in options if len(hearing.findings) < MOST_CLAIMS]:
                cheapest = min(options, key=lambda hearing: (hearing.seat.channel.paid, len(hearing.findings)))
                cheapest.findings.append(finding)
            else:
                self._rulings[_key(finding)] = Ruling(verdict="failed", by=None, reason="no other vendor could take it")
        return (hearing for hearing in hearings.values() if hearing.findings)

    def _able_to_judge(self, finding: Finding, judges: Sequence[Seat]) -> Iterator[tuple[Seat, Task]]:
        """Seats of other vendors, with each part of their material that holds the quote."""
        quote = self._brief.gate.masks.mask(finding.quote).strip().partition("\n")[0]
        for seat in judges:
            if seat.channel.vendor not in finding.vendors:
                for part in self._brief.tasks(self._brief.room(seat)):
                    if part.part[1] == 1 or (quote and quote in part.prompt.user):
                        yield seat, part

    async def _hear(self, engine: Engine, hearing: _Hearing) -> None:
        channel = hearing.seat.channel
        random.shuffle(hearing.findings)
        try:
            task = self._task(hearing)
        except StopError as stop:  # a claim holds what the gate refuses
            self._rule(hearing, Outcome(channel, problem=stop.problems[0]))
            return

        def ended(outcome: Outcome) -> None:
            self.costs.append(outcome.cost_usd)
            self._rule(hearing, outcome)

        await engine.ask(hearing.seat, task, OnEnd(ended))

    def _task(self, hearing: _Hearing) -> Task:
        """A claim carries no name, no vendor and no severity."""
        gate, marker = self._brief.gate, hearing.part.marker
        claims = "\n\n".join(
            f"Claim {number}: {f.title}\nWhere: {f.path or f.where}\nQuote: {f.quote[:1000]}\nWhy: {f.why[:1000]}"
            for number, f in enumerate(hearing.findings, 1)
        )
        claims = gate.masks.mask(self._record.console.redactor.deliverable(claims))
        system = read_preset("shared/challenge", marker)
        closing = f"That is all. Rule on each claim as instructed, with {marker} as the last line."
        material = fenced(inside(hearing.part.prompt.user))
        user = f"Here are the material and the claims.\n\n{material}\n\n{claims}\n\n{closing}"
        return Task(gate.clear_masked(system, user), QUICK_ANSWER, marker)

    def _rule(self, hearing: _Hearing, outcome: Outcome) -> None:
        name, problem = outcome.channel.name, outcome.problem
        no_answer = problem and problem.code in ("echo", "refused")
        text = "" if no_answer else self._record.console.redactor.deliverable(outcome.text)
        said = {int(number): (_VERDICTS[word[:3].lower()], reason) for number, word, reason in _RULING.findall(text)}
        for number, finding in enumerate(hearing.findings, 1):
            verdict, reason = said.get(number, ("failed", problem.code if problem else "it gave no ruling"))
            self._rulings[_key(finding)] = Ruling(verdict=verdict, by=name, reason=shorten(reason, 600))
        if problem or not said:
            code, detail = (problem.code, problem.detail) if problem else ("empty", "its answer holds no ruling")
            detail = f"the challenge failed, so its findings stand unchallenged: {detail}"
            alone = Problem(code, detail).advised_flag == "--only"  # one reviewer alone has nobody to challenge it
            self._record.add(Problem(code, detail, name, fix=_AGAIN if alone else ""))
        if outcome.text:
            self._record.deliver(f"challenges/{name}.part{hearing.part.part[0]}.md", outcome.text)
        self._saved.write_step("challenge", {"rulings": msgspec.to_builtins(self._rulings), "costs": self.costs})


def _key(finding: Finding) -> str:
    return min(f"{source.channel} {source.index} {source.title}" for source in finding.sources)
