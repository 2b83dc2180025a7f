"""Whether items can load, and what they cost on every turn. Calls no model."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.core.problems import StopError
from manyeyes.trials.items import lint_checks as checks
from manyeyes.trials.items.dead_globs import DeadGlob, dead_globs
from manyeyes.trials.items.harness import Item, items_of, read_harness
from manyeyes.trials.items.item import TIERS, describe
from manyeyes.trials.items.lint_checks import Remark
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import load_tasks


class Survey(NamedTuple):
    items: list[Item]
    tiers: dict[str, int]  # items in each
    always_on: int  # characters, the root CLAUDE.md included
    dead: list[DeadGlob]
    tracked: list[str]

    def cannot_load(self, item: Item) -> bool:
        """Then its silence is no evidence for removing it."""
        facts = describe(item)
        dead = {each.glob for each in self.dead if each.file == item.main}
        all_dead = bool(dead) and all(glob in dead or glob.startswith("!") for glob in facts.globs)
        return all_dead or (facts.void and item.kind == "skill")


async def survey(store: TrialStore) -> Survey:
    items = items_of(read_harness(store))
    tracked = _paths(await store.git.text("ls-files", "-z"))
    tiers = Counter(describe(item).tier for item in items)
    root = store.top / "CLAUDE.md"
    always_on = sum(describe(item).always_on for item in items)
    always_on += len(root.read_text("utf-8-sig", "replace")) if root.is_file() else 0
    dead = await dead_globs(store.git, items, tracked)
    return Survey(items, {tier: tiers[tier] for tier in TIERS}, always_on, dead, tracked)


async def sweep_errors(
    store: TrialStore,
    candidate: Item | None,
    replaces: Sequence[str],
    base_paths: Sequence[str],
    patched_paths: Sequence[str],
) -> list[str]:
    """What refuses a sweep."""
    live = items_of(read_harness(store))
    remarks = list(checks.harness_errors(store, live))
    if candidate:
        remarks += checks.candidate_remarks(store, candidate, live, replaces)
        remarks += checks.unreachable(candidate, base_paths, patched_paths)
    return [str(remark) for remark in remarks if remark.level == "error"]


async def lint(store: TrialStore, found: Survey, candidate: Item | None, replaces: Sequence[str]) -> list[Remark]:
    """Errors first."""
    remarks = [*checks.harness_errors(store, found.items), *checks.nested_folders(found.tracked)]
    remarks += (Remark("warning", item.name, text) for item in found.items for text in describe(item).problems)
    remarks += (Remark("warning", dead.item, dead.message) for dead in found.dead)
    for item in [*found.items, *filter(None, [candidate])]:
        remarks += (*checks.name_clashes(store.top, item), *checks.gone_paths(store.top, item, found.tracked))
    total, budget = found.always_on, store.config.always_on_budget
    if candidate:
        remarks += checks.candidate_remarks(store, candidate, found.items, replaces)
        remarks += await _reach(store, candidate, found.tracked)
        total += describe(candidate).always_on - sum(describe(i).always_on for i in found.items if i.name in replaces)
    if total > budget:
        remarks.append(Remark("warning", "always-on", f"{total:,} characters are over the budget of {budget:,}"))
    return sorted(dict.fromkeys(remarks), key=lambda remark: (remark.level, remark.subject))


async def base_tree(store: TrialStore, commit: str) -> list[str]:
    """The files that a rollout starts with."""
    paths = _paths(await store.git.text("ls-tree", "-r", "-z", "--name-only", commit))
    return [path for path in paths if not path.startswith(".manyeyes/")]


async def _reach(store: TrialStore, candidate: Item, tracked: Sequence[str]) -> list[Remark]:
    if not describe(candidate).globs:
        return []
    try:
        tasks = load_tasks(store)
        bases = [path for commit in {task.base_sha for task in tasks} for path in await base_tree(store, commit)]
    except StopError as stop:
        return [Remark("error", candidate.name, f"the tasks that it should reach cannot be read: {stop}")]
    patched = [path for task in tasks for path in task.patched]
    return list(checks.unreachable(candidate, bases if tasks else tracked, patched))


def _paths(listing: str) -> list[str]:
    return [path for path in listing.split("\0") if path]
