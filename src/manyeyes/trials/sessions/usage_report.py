"""`trial usage`: the table of how often Claude Code used each item."""

from collections.abc import Mapping

from manyeyes.core.lookup import Json
from manyeyes.core.wording import columns, count, some_of
from manyeyes.record.console import Console
from manyeyes.trials.sessions.transcripts import read_events
from manyeyes.trials.sessions.usage import ItemUsage, usage_by_item
from manyeyes.trials.store import TrialStore
from manyeyes.workspace.claude_commands import claude_home


def report_usage(store: TrialStore, console: Console, days: int | None) -> Json:
    """Shows the table, and returns what --json prints."""
    if days is None:
        days = store.config.usage_days
    events = read_events(store, days)
    sessions = len({event.session for event in events})
    items = usage_by_item(store, events)

    console.say(f"{count(sessions, 'session')} of this repository in {count(days, 'day')}.", "bold")
    console.say(_table(items))
    if not sessions:
        console.say(f"Use is unknown: {claude_home() / 'projects'} holds no such transcript.")
    elif any(usage.uses == 0 for usage in items.values()):
        console.say("Disuse is no reason to remove an item; `manyeyes trial prune plan` measures.")

    listed = {name: usage._asdict() for name, usage in items.items()}
    return {"schema": 1, "days": days, "sessions": sessions, "items": listed}


def _table(items: Mapping[str, ItemUsage]) -> str:
    if not items:
        return "There are no skills or rules."

    rows = [("item", "tier", "sessions", "uses", "last use", "main folder", "tasks")]
    for name, usage in items.items():
        last_use = usage.last_use or "-"
        main_folder = usage.main_folder or "-"
        tasks = some_of(usage.tasks)
        rows.append((name, usage.tier, str(usage.sessions), str(usage.uses), last_use, main_folder, tasks))
    return "\n".join(columns(rows))
