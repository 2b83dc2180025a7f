"""What the hunts of one target have seen, so that nothing is paid for twice and no day is missed."""

from collections.abc import Iterable
from pathlib import Path

from manyeyes.core.lookup import Json
from manyeyes.core.places import home
from manyeyes.core.problems import Problem
from manyeyes.core.stamps import fingerprint
from manyeyes.hunt.discovery import Discovery, MergedPull, Target
from manyeyes.state.store import Store

OVERLAP_SECONDS = 3600  # for clocks that disagree, and lists that lag


def hunt_home() -> Path:
    return home() / "hunt"


def heartbeat() -> Store:
    """The last hunt: `started_at`, `targets` and `lanes`, and once it has ended `ended_at`, `status` and `report`."""
    return Store(hunt_home() / "last.json")


def state_trouble(error: OSError) -> Problem:
    fix = "Make room or mend the permissions; a damaged file can be deleted."
    return Problem("disk", f"the hunt's state cannot be used: {error}", fix=fix)


class PullLedger:
    """A pull is open from its discovery until a report has told of its review. Every method raises OSError."""

    def __init__(self, target: Target) -> None:
        self.target = target
        key = target.name if target.local else target.name.lower()
        self.folder = hunt_home() / "targets" / fingerprint(key, 16)
        self._cursor = Store(self.folder / "cursor.json")
        self._state: Json = {}

    def load(self) -> None:
        self._state = self._cursor.read()

    @property
    def open(self) -> list[MergedPull]:
        return [MergedPull(*pull) for pull in self._state.get("open", [])]

    @property
    def head(self) -> str:
        return str(self._state.get("head", ""))

    @property
    def lanes(self) -> list[str]:
        """Those of the last hunt that came as far as choosing any."""
        return list(self._state.get("lanes", []))

    def window_start(self, since: float) -> float:
        """Reaches back to where the last discovery ended."""
        return float(min(since, self._state.get("resume_from", since)))

    def note_attempt(self, since: float) -> None:
        """So that a window is not lost if the hunt fails before its discovery ends."""
        self._state |= {"target": self.target.name, "resume_from": self.window_start(since)}

    def note_discovery(self, found: Discovery, since: float, now: float) -> None:
        pulls = {pull.id: pull for pull in self.open}
        pulls |= {pull.id: pull for pull in found.pulls if "row" not in self.entry(pull).read()}
        self._state |= {
            "open": list(pulls.values()),
            "resume_from": max(since, now - OVERLAP_SECONDS),
            "head": found.head,
        }

    def close(self, ids: set[str], lanes: list[str]) -> None:
        self._state["lanes"] = lanes or self.lanes
        self._state["open"] = [pull for pull in self.open if pull.id not in ids]
        self.save()

    def save(self) -> None:
        self._cursor.write(self._state)

    def entry(self, pull: MergedPull) -> Store:
        """`round` is its round's folder; `row` is there once nothing is left to do for it."""
        return Store(self.folder / "pulls" / f"{pull.id}.json")


def lanes_last_time(ledgers: Iterable[PullLedger]) -> list[str]:
    return list(dict.fromkeys(lane for ledger in ledgers for lane in ledger.lanes))
