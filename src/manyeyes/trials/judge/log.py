"""results/judge.log, which has a line for each call to the judge."""

import time
from dataclasses import dataclass

import msgspec

from manyeyes.core.files import append_json_line
from manyeyes.core.lookup import Json
from manyeyes.core.outcome import Outcome
from manyeyes.engine.assignment import Assignment, LiveCall, Watcher
from manyeyes.privacy.redact import redact_json
from manyeyes.record.console import Console
from manyeyes.trials.judge.question import JudgeQuestion
from manyeyes.trials.store import TrialStore


class _LoggedCall(msgspec.Struct, frozen=True):
    time: int
    advice: str
    channel: str
    model: str | None
    seconds: float
    cost_usd: float | None
    answer: Json | None
    problem: str | None


@dataclass
class JudgeLog(Watcher):
    store: TrialStore
    console: Console
    question: JudgeQuestion

    def ended(self, assignment: Assignment, call: LiveCall, outcome: Outcome) -> None:
        if call.started_at is None:  # it never got its turn
            return

        answer = None
        problem = None
        if outcome.problem:
            problem = outcome.problem.code
        else:
            answer = self.question.read(outcome.text)
            if answer is None:
                problem = "unreadable"

        logged = _LoggedCall(
            time=round(time.time()),
            advice=self.question.advice,
            channel=outcome.channel.name,
            model=outcome.model or None,
            seconds=round(outcome.seconds, 2),
            cost_usd=outcome.cost_usd,
            answer=answer,
            problem=problem,
        )
        self._append(logged)

    def _append(self, logged: _LoggedCall) -> None:
        record = redact_json(msgspec.to_builtins(logged), self.console.redactor.shareable)
        path = self.store.path("results", "judge.log")
        try:
            path.parent.mkdir(exist_ok=True)
            append_json_line(path, record)
        except OSError as error:
            self.console.say(f"Note: the judge's log cannot be written: {error.strerror}")
