"""A round's private state in the home folder: all that `resume` needs in order to buy nothing twice."""

import contextlib
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from manyeyes.channels.plan import Plan
from manyeyes.channels.selection import Selection
from manyeyes.core.channel import Channel, EmbeddedModel
from manyeyes.core.files import write_whole
from manyeyes.core.lookup import Json
from manyeyes.core.outcome import Outcome
from manyeyes.core.places import rounds_folder
from manyeyes.core.problems import Problem
from manyeyes.documents.material import Material
from manyeyes.engine.assignment import Assignment
from manyeyes.privacy.gate import Policy
from manyeyes.record.run_log import RunLog
from manyeyes.review.options import Options
from manyeyes.review.prompts.builder import PromptBuilder
from manyeyes.review.prompts.instructions import Instructions
from manyeyes.state.locks import BusyError, exclusive
from manyeyes.state.store import Store

T = TypeVar("T")


class SavedRound:
    def __init__(self, record: RunLog) -> None:
        self.folder = rounds_folder() / record.folder.name
        self._record = record
        self._warned = False

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        """So that nobody resumes a round that is still running."""
        with contextlib.ExitStack() as stack:
            with self._saving():
                stack.enter_context(exclusive(self.folder / "lock"))
            yield

    def begin(self, options: Options, brief: PromptBuilder, plan: Plan, lanes: Sequence[Assignment]) -> None:
        seats = {lane.name: {"channel": _facts(lane.seat.channel), "room": lane.room} for lane in lanes}
        paths = {"channels": options.channels and str(options.channels.resolve()), "out": None}
        with self._saving():
            Store(self.folder / "sent" / "material.json").write(
                {"material": brief.material.as_json(), "instructions": brief.instructions._asdict()}
            )
            Store(self.folder / "round.json").write(
                {
                    "folder": str(self._record.folder.resolve()),
                    "started_at": time.time(),
                    "options": asdict(options) | paths | {"question": "", "policy": brief.gate.policy._asdict()},
                    "startable": list(plan.startable),
                    "seats": list(seats.values()),
                }
            )

    def keep_prompt(self, text: str) -> Path | None:
        path = self.folder / "prompt.txt"
        with self._saving():
            write_whole(path, text, private=True)
            return path
        return None

    def add_outcome(self, lane: Assignment, outcome: Outcome) -> None:
        text = self._record.console.redactor.deliverable(outcome.text)
        problem = outcome.problem and asdict(outcome.problem)
        data = vars(outcome) | {"channel": _facts(outcome.channel), "text": text, "problem": problem}
        with self._saving():
            name = f"{time.time_ns()}-{os.urandom(2).hex()}.json"
            Store(self.folder / "sent" / "calls" / name).write(
                {"seat": lane.name, "room": lane.room, "part": lane.task.part[0], "outcome": data}
            )

    def read_step(self, name: str) -> Json:
        with self._saving():
            return Store(self.folder / "sent" / f"{name}.json").read()
        return {}

    def write_step(self, name: str, data: Json) -> None:
        with self._saving():
            Store(self.folder / "sent" / f"{name}.json").write(data)

    def finish(self, *, complete: bool) -> None:
        """With nothing left to resume, no copy of the material stays behind."""
        if complete:
            shutil.rmtree(self.folder / "sent", ignore_errors=True)

    @contextlib.contextmanager
    def _saving(self) -> Iterator[None]:
        try:
            yield
        except BusyError:
            raise
        except OSError as error:
            if not self._warned:
                self._warned = True
                self._record.console.say(f"Note: this round cannot be resumed: {self.folder}: {error.strerror}")


def load_options(data: Json) -> Options:
    selection, channels = _rebuild(Selection, data["selection"]), data["channels"] and Path(data["channels"])
    return _rebuild(Options, data, selection=selection, channels=channels, policy=_rebuild(Policy, data["policy"]))


def load_sent(folder: Path) -> tuple[Material, Instructions] | None:
    data = Store(folder / "sent" / "material.json").read()
    return (Material.from_json(data["material"]), Instructions(**data["instructions"])) if data else None


def load_outcomes(folder: Path) -> Iterator[tuple[tuple[str, int | None, int], Outcome]]:
    """Each with its seat, room and part, oldest first."""
    for path in sorted((folder / "sent" / "calls").glob("*.json")):
        call = Store(path).read()
        data = call["outcome"]
        problem = data["problem"] and Problem(**data["problem"])
        yield (
            (call["seat"], call["room"], call["part"]),
            _rebuild(Outcome, data, channel=load_channel(data["channel"]), problem=problem),
        )


def load_channel(facts: Json) -> Channel:
    """Enough of a channel to report on it, even if it has left the registry."""
    return _rebuild(Channel, facts, embedded=tuple(EmbeddedModel(*entry) for entry in facts["embedded"]))


def _facts(channel: Channel) -> Json:
    return {name: getattr(channel, name) for name in ("name", "vendor", "billing", "model", "never_read", "embedded")}


def _rebuild(kind: Callable[..., T], data: Json, **parts: object) -> T:
    return kind(**{name: tuple(value) if isinstance(value, list) else value for name, value in data.items()} | parts)
