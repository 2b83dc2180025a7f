"""trial: setting up, and looking after the items."""

from typing import TYPE_CHECKING, Annotated

from manyeyes.cli import flags
from manyeyes.cli.flags import flag
from manyeyes.cli.trial.shared import in_store
from manyeyes.core.problems import Exit
from manyeyes.core.wording import columns, count, some_of
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.trials.store import TrialStore


def init(
    *,
    remind: Annotated[bool | None, flag("--remind/--no-remind", "Remind me to harvest when a session ends.")] = None,
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> None:
    """Make the trial store, and install /harvest, /evolve and /prune for Claude Code."""
    from manyeyes.trials.setup import make_store, set_reminder
    from manyeyes.trials.store import STORE
    from manyeyes.workspace.claude_commands import install_commands

    async def work(store: "TrialStore") -> None:
        made, commands = make_store(store), install_commands(store.top)
        rows = [(STORE, "made" if made else "current"), *((f"/{name}", what) for name, what in commands.items())]
        if remind is not None:
            set_reminder(store, wanted=remind)
            rows.append(("reminder", "on" if remind else "off"))
        console.say("\n".join(columns(rows)))
        if remind and store.config.judge:
            console.say(f"Each session's end sends its last prompts to {store.config.judge}, at that channel's price.")
        if made:
            console.say("Next: after a fix, run /harvest in Claude Code, or `manyeyes trial harvest`.", "bold")
        if as_json:
            console.print_json({"schema": 1, "made": made, "commands": commands, "remind": remind})

    in_store(console, work, must_exist=False)


def clean(*, channels: flags.Unused = None, as_json: flags.JsonFlag = False, console: Console) -> None:
    """Remove the sandboxes that a killed sweep or preflight left behind."""
    from manyeyes.trials.setup import clean

    async def work(store: "TrialStore") -> dict[str, int | None]:
        return clean(store)

    removed = in_store(console, work)
    running = [kind for kind, number in removed.items() if number is None]
    total = sum(filter(None, removed.values()))
    console.say(f"Removed {count(total, 'sandbox folder')}.")
    for kind in running:
        console.say(f"A {kind} is running, so its sandboxes stay.")
    if as_json:
        console.print_json({"schema": 1, "removed": total, "running": running})


def lint(
    *,
    candidate: Annotated[str | None, flag("--candidate", "Check this candidate too.", "NAME")] = None,
    replaces: Annotated[list[str] | None, flag("--replace", "A live item that it replaces.", "NAME")] = None,
    fix: Annotated[bool, flag("--fix", "Rewrite the dead globs of renamed folders.")] = False,
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Check that each skill and rule can load, and show what it costs on every turn. Calls no model."""
    from manyeyes.trials.items.lint_report import report

    found = in_store(console, lambda store: report(store, console, candidate, replaces or (), fix=fix), must_exist=fix)
    if as_json:
        console.print_json(found)
    return Exit.FAILED if found["errors"] else Exit.DONE


def usage(
    *,
    days: Annotated[int | None, flag("--days", "How far back to look (30).", "N", min=1, max=36_500)] = None,
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> None:
    """Show how often Claude Code used each skill and rule in this repository."""
    from manyeyes.trials.sessions.transcripts import read_events
    from manyeyes.trials.sessions.usage import usage_by_item
    from manyeyes.workspace.claude_commands import claude_home

    async def work(store: "TrialStore") -> None:
        span = days or store.config.usage_days
        events = read_events(store, span)
        sessions, items = len({event.session for event in events}), usage_by_item(store, events)
        rows = [
            (name, u.tier, str(u.sessions), str(u.uses), u.last_use or "-", u.main_folder or "-", some_of(u.tasks))
            for name, u in items.items()
        ]
        table = columns([("item", "tier", "sessions", "uses", "last use", "main folder", "tasks"), *rows])
        console.say(f"{count(sessions, 'session')} of this repository in {count(span, 'day')}.", "bold")
        console.say("\n".join(table) if rows else "There are no skills or rules.")
        if not sessions:
            console.say(f"Use is unknown: {claude_home() / 'projects'} holds no such transcript.")
        elif not all(each.uses for each in items.values()):
            console.say("Disuse is no reason to remove an item; `manyeyes trial prune plan` measures.")
        if as_json:
            listed = {name: each._asdict() for name, each in items.items()}
            console.print_json({"schema": 1, "days": span, "sessions": sessions, "items": listed})

    in_store(console, work, must_exist=False)
