"""Which items a prune pass tests, and on which tasks. Disuse is never a reason."""

from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.channels.selection import Selection
from manyeyes.core.lookup import parse_json
from manyeyes.core.problems import bad_input
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.trials import journal
from manyeyes.trials.cycle.themes import alike
from manyeyes.trials.items.harness import Item, live_item, read_candidate, read_harness
from manyeyes.trials.items.item import covers, describe
from manyeyes.trials.items.lint import Survey, survey
from manyeyes.trials.judge.calls import Judge
from manyeyes.trials.judge.questions import order
from manyeyes.trials.prune.prune_pass import PrunePass, PruneStep, save_pass
from manyeyes.trials.results import load_sweeps, result_files
from manyeyes.trials.store import TrialStore
from manyeyes.trials.sweep.design import choose_agent
from manyeyes.trials.sweep.forecast import forecast
from manyeyes.trials.tasks.task import TrialTask, load_tasks

NARROW_WIN = 0.01  # a KEEP whose p was above this
_SPARED = ("REJECT", "UNMEASURED", "INCONCLUSIVE")


class PruneOptions(NamedTuple):
    names: Sequence[str] = ()
    swaps: Sequence[str] = ()  # CANDIDATE=OLD,OLD
    everything: bool = False
    max_rollouts: int | None = None


async def plan_pass(
    store: TrialStore, context: Context, engine: Engine, selection: Selection, wish: PruneOptions
) -> PrunePass:
    """Takes the place of any earlier plan, and of its approval."""
    agent, found, harness = choose_agent(store, context, selection), await survey(store), read_harness(store)
    planner = _Planner(store, found, wish.max_rollouts or store.config.max_rollouts)
    swaps = [planner.swap(text) for text in dict.fromkeys(wish.swaps)]
    switched = _last_model(store) not in (None, agent.model or "unpinned")
    if wish.everything or (switched and not wish.names and not swaps):
        why = "the model has changed" if switched else "asked for"
        largest = sorted(found.items, key=lambda item: -describe(item).always_on)
        scope, steps = "all", [planner.removal(item, why) for item in largest]
    elif wish.names or swaps:
        scope, steps = "named", [planner.removal(live_item(harness, n), "asked for") for n in dict.fromkeys(wish.names)]
    else:
        scope, steps = "routine", await _advised(Judge(store, context, engine), planner.routine(), found.items)
    swapped = {name for step in swaps for name in step.replaces}
    steps = [step for step in steps if step.name not in swapped] + swaps
    usual = forecast(store, agent)._asdict()
    billing = "paid" if agent.paid else agent.billing
    return save_pass(
        store, PrunePass(scope, agent.name, agent.model, list(selection.models), billing, planner.allowed, usual, steps)
    )


async def _advised(judge: Judge, steps: list[PruneStep], items: Sequence[Item]) -> list[PruneStep]:
    """The judge, or else the usage, only sorts what was chosen."""
    by_name = {step.name: step for step in steps}
    rated = await order(judge, [item for item in items if item.name in by_name])
    return [by_name[each.name] for each in rated.items]


def _last_model(store: TrialStore) -> str | None:
    """That of the last pass that chose its own items; before any, that of the first item kept."""
    entries = journal.entries(store)
    passes = [entry for entry in entries if entry.decision == "PRUNED" and entry.facts.get("scope") != "named"]
    last = passes[-1:] or [entry for entry in entries if entry.decision == "KEEP"]
    return last[0].facts.get("model") if last else None


class _Planner:
    def __init__(self, store: TrialStore, found: Survey, allowed: int) -> None:
        self._store, self._found, self.allowed = store, found, allowed
        self._tasks, self._entries = load_tasks(store), journal.entries(store)
        self._rows = [row for sweep in load_sweeps(result_files(store)) for row in sweep.rows if row["valid"]]

    def routine(self) -> list[PruneStep]:
        """What has waited longest for a test comes first. An item that cannot be tested takes no place."""
        tested = {entry.name: at for at, entry in enumerate(self._entries) if entry.decision in _SPARED}
        ranked = {item.name: self._suspicion(item) for item in self._found.items}
        steps: list[PruneStep] = []
        for item in sorted(self._found.items, key=lambda item: (tested.get(item.name, -1), ranked[item.name])):
            if sum(step.state == "planned" for step in steps) < self._store.config.prune_items:
                steps.append(self.removal(item, ranked[item.name][2]))
        return steps

    def removal(self, item: Item, why: str) -> PruneStep:
        return self._sized(PruneStep(item.name, [item.name], False, {item.main: item.hash}, why), [item])

    def swap(self, text: str) -> PruneStep:
        name, _, rest = text.partition("=")
        if not (names := list(dict.fromkeys(rest.replace(",", " ").split()))):
            raise bad_input(f"--swap {text} is not CANDIDATE=OLD or CANDIDATE=OLD,OLD")
        candidate, old = read_candidate(self._store, name), [live_item(read_harness(self._store), n) for n in names]
        hashes = {item.main: item.hash for item in old} | {"candidate": candidate.hash}
        return self._sized(PruneStep(name, names, True, hashes, "swap"), old, candidate)

    def _sized(self, step: PruneStep, old: list[Item], candidate: Item | None = None) -> PruneStep:
        able = {task.id for item in old for task in self._able_to_load(item)}
        reached = {task.id for task in self._tasks if candidate and covers(candidate, task.patched)}
        step.tasks = [task.id for task in self._tasks if able and task.id in able | reached]
        step.rollouts = 2 * self._store.config.k_confirm * len(step.tasks)
        if broken := [item.name for item in old if self._found.cannot_load(item)]:
            step.state, step.why = "skipped", f"{broken[0]} cannot load; see `manyeyes trial lint`"
        elif not step.tasks:
            step.state, step.why = "skipped", "no task can load it"
        elif step.rollouts > self.allowed:
            step.state, step.why = "blocked", f"over the budget of {self.allowed} rollouts; raise --max-rollouts"
        return step

    def _able_to_load(self, item: Item) -> list[TrialTask]:
        facts = describe(item)
        if facts.tier == "manual":
            return []
        if facts.globs:
            return [task for task in self._tasks if covers(item, task.patched)]
        history = [row for row in self._rows if item.name in (row.get("visible") or ())]
        fired = {row["task"] for row in history if item.name in (row.get("fired") or ())}
        return [task for task in self._tasks if item.kind == "rule" or not history or task.id in fired]

    def _suspicion(self, item: Item) -> tuple[int, int, str]:
        size = describe(item).always_on
        wins = [entry for entry in self._entries if (entry.decision, entry.name) == ("KEEP", item.name)]
        if other := next((other for other in self._found.items if self._overlap(item, other)), None):
            return 0, -size, f"overlaps {other.name}"
        if wins and isinstance(p := parse_json(wins[-1].facts.get("p", "")), float) and p > NARROW_WIN:
            return 1, -size, "won narrowly"
        return (2, -size, f"{size:,} characters on every turn") if size else (3, 0, "its turn")

    def _overlap(self, item: Item, other: Item) -> bool:
        ours, theirs = describe(item), describe(other)
        if item.name == other.name:
            return False
        if ours.globs and theirs.globs:
            return covers(other, (path for path in self._found.tracked if covers(item, [path])))
        return bool(ours.description) and alike(ours.description, theirs.description)
