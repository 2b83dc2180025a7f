"""The order in which routine prune passes come to the live items."""

from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.core.lookup import parse_json
from manyeyes.trials import journal
from manyeyes.trials.cycle.themes import alike
from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import covers, describe
from manyeyes.trials.items.lint import Survey
from manyeyes.trials.journal import JournalEntry
from manyeyes.trials.store import TrialStore

NARROW_WIN = 0.01  # a KEEP whose p was above this
_SPARED = ("REJECT", "UNMEASURED", "INCONCLUSIVE")
_NEVER = -1  # sorts before any position in the journal


class _Suspicion(NamedTuple):
    rank: int  # the lowest is tested first
    why: str


def by_priority(store: TrialStore, found: Survey) -> list[tuple[Item, str]]:
    """Each item, with why it might go. What has waited longest for a test comes first, then the most suspect."""
    entries = journal.entries(store)
    last_spared = {}
    for position, entry in enumerate(entries):
        if entry.decision in _SPARED:
            last_spared[entry.name] = position
    suspicions = {item.name: _suspicion(item, found, entries) for item in found.items}

    def priority(item: Item) -> tuple[int, int, int, str]:
        suspicion = suspicions[item.name]
        size = describe(item).always_on
        return last_spared.get(item.name, _NEVER), suspicion.rank, -size, suspicion.why

    ordered = sorted(found.items, key=priority)
    return [(item, suspicions[item.name].why) for item in ordered]


def _suspicion(item: Item, found: Survey, entries: Sequence[JournalEntry]) -> _Suspicion:
    for other in found.items:
        if other.name != item.name and _overlap(item, other, found.tracked):
            return _Suspicion(0, f"overlaps {other.name}")
    if _won_narrowly(item, entries):
        return _Suspicion(1, "won narrowly")
    size = describe(item).always_on
    if size:
        return _Suspicion(2, f"{size:,} characters on every turn")
    return _Suspicion(3, "its turn")


def _overlap(item: Item, other: Item, tracked: Sequence[str]) -> bool:
    """Two items with globs overlap if they cover the same file, and others if their descriptions are alike."""
    ours = describe(item)
    theirs = describe(other)
    if ours.globs and theirs.globs:
        our_files = (path for path in tracked if covers(item, [path]))
        return covers(other, our_files)
    if not ours.description:
        return False
    return alike(ours.description, theirs.description)


def _won_narrowly(item: Item, entries: Sequence[JournalEntry]) -> bool:
    for entry in reversed(entries):
        if entry.decision == "KEEP" and entry.name == item.name:
            p_value = parse_json(entry.facts.get("p", ""))
            return isinstance(p_value, float) and p_value > NARROW_WIN
    return False
