"""How much each item is used in real sessions. It orders a prune, and never justifies a removal."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from manyeyes.trials.items.harness import Item, items_of, read_harness
from manyeyes.trials.items.item import covers, describe
from manyeyes.trials.sessions.transcripts import Event, read_events
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import TrialTask, load_tasks


class ItemUsage(NamedTuple):
    tier: str
    sessions: int
    uses: int
    last_use: str | None  # a date
    main_folder: str | None  # where the sessions that used it worked most
    tasks: list[str]  # those able to load it


def usage_by_item(store: TrialStore, events: Sequence[Event] | None = None) -> dict[str, ItemUsage]:
    """For every live item, over the last `usage_days`."""
    events = read_events(store, store.config.usage_days) if events is None else events
    tasks = load_tasks(store)
    return {item.name: _usage(item, events, tasks) for item in items_of(read_harness(store))}


def tasks_reached(item: Item, tasks: Sequence[TrialTask]) -> list[TrialTask]:
    """With globs, those whose fix touches a match."""
    facts = describe(item)
    return [task for task in tasks if facts.tier != "manual" and (not facts.globs or covers(item, task.patched))]


def _usage(item: Item, events: Sequence[Event], tasks: Sequence[TrialTask]) -> ItemUsage:
    facts = describe(item)
    names = (item.name, facts.declared_name) if item.kind == "skill" else (item.name,)
    uses = [event for event in events if event.kind == item.kind and event.text in names]
    sessions = {event.session for event in uses}
    files = [event.text for event in events if event.kind == "file" and event.session in sessions]
    folders = Counter(posixpath.dirname(path) or "." for path in files if not facts.globs or covers(item, [path]))
    return ItemUsage(
        facts.tier,
        len(sessions),
        len(uses),
        datetime.fromtimestamp(uses[-1].time, UTC).date().isoformat() if uses else None,
        folders.most_common(1)[0][0] if folders else None,
        [task.id for task in tasks_reached(item, tasks)],
    )
