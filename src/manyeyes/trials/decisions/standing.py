"""Where a change stands, derived from its own result files and the journal."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property

from manyeyes.core.lookup import Json
from manyeyes.state.locks import BusyError
from manyeyes.trials import journal
from manyeyes.trials.items.harness import Item, read_harness
from manyeyes.trials.results import RecordedSweep, load_sweeps, result_files
from manyeyes.trials.scoring.document import Score
from manyeyes.trials.scoring.score import score_sweeps
from manyeyes.trials.store import TrialStore, refused
from manyeyes.trials.tasks.task import digest, task_folders


@dataclass(frozen=True)
class Standing:
    item: Item
    sweeps: list[RecordedSweep]  # oldest first

    @cached_property
    def score(self) -> Score:
        """Raises StopError if there are no sweeps."""
        return score_sweeps(self.sweeps, self.item.name)

    @property
    def verdict(self) -> str:
        return self.score.verdict if self.sweeps else ""

    @property
    def ids(self) -> str:
        return " ".join(sweep.start["sweep"] for sweep in self.sweeps)

    @property
    def cost_usd(self) -> float:
        return float(self.spent["cost_usd"])

    @property
    def spent(self) -> Json:
        rows = [row for sweep in self.sweeps for row in (*sweep.rows, *sweep.set_aside)]
        totals = {name: sum(row.get(name) or 0 for row in rows) for name in ("seconds", "tokens", "cost_usd")}
        return {"rollouts": len(rows), **totals}

    @property
    def went_unused(self) -> bool:
        """The agent could have shown that it used the candidate, and never did."""
        return bool(self.sweeps) and self.score.firing.cand.fired == 0

    @property
    def needs_other_tasks(self) -> bool:
        """The sweep was sound, but no gain was possible on its tasks, or too little of one to tell."""
        if self.verdict == "RERUN":
            return not self.score.failed_gates
        return self.verdict == "INCONCLUSIVE" and self.score.mode == "add"

    def where(self, wanted: Callable[[Json], bool]) -> "Standing":
        return Standing(self.item, [sweep for sweep in self.sweeps if wanted(sweep.start)])

    def today(self, store: TrialStore) -> "Standing":
        """Without what was measured against another harness."""
        harness = digest(read_harness(store))
        return self.where(lambda start: start["hashes"]["base"] == harness)

    def due(self, store: TrialStore, first: str = "screen") -> str:
        """The phase to run next; empty when there is nothing more to measure."""
        if not self.sweeps:
            return first
        last = self.sweeps[-1].start
        if self.needs_other_tasks:  # the same sweep again would be waste, or fishing
            k = store.config.k_screen if last["phase"] == "screen" else store.config.k_confirm
            same = (last["k"], last["tasks"]) == (k, [folder.name for folder in task_folders(store)])
            return "" if same else "screen" if last["phase"] == "screen" else "confirm"
        if self.verdict == "RERUN":
            return "confirm" if last["phase"] == "recheck" and not self.score.recheck_tasks else str(last["phase"])
        if self.verdict == "INCONCLUSIVE" and last["phase"] == "screen":
            return "confirm"
        return self.verdict.lower() if self.verdict in ("CONFIRM", "RECHECK") else ""


def standing_of(store: TrialStore, item: Item, *, live: bool = False) -> Standing:
    """The sweeps of this very text: of adding a candidate, or of removing a live item."""
    return open_sweeps(store, item, live=live).where(lambda start: start["hashes"]["candidate"] == item.hash)


def open_sweeps(store: TrialStore, item: Item, *, live: bool = False) -> Standing:
    """Of any text under this name. A sweep that has moved an item is used up, so a restored one starts afresh."""
    used = {name for entry in journal.entries(store) if "moved" in entry.facts for name in entry.words("sweeps")}
    return Standing(item, load_sweeps(result_files(store))).where(
        lambda start: (
            start["candidate"] == item.name and (start["mode"] == "remove") == live and start["sweep"] not in used
        )
    )


@contextmanager
def only_cycle(store: TrialStore) -> Iterator[None]:
    """Two at once would pay twice, and change the harness under each other."""
    with ExitStack() as held:
        try:
            held.enter_context(store.lock("cycle"))
        except BusyError:
            raise refused("a cycle or a prune pass is running", "Wait for it, or interrupt it.") from None
        yield


def candidate_names(store: TrialStore) -> list[str]:
    folders = store.path("candidate").glob("*")
    return sorted(folder.name for folder in folders if folder.is_dir() and not folder.name.startswith("."))
