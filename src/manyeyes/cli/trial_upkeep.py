"""trial: setting up, and looking after the items."""

from typing import TYPE_CHECKING, Annotated

from manyeyes.cli import flags
from manyeyes.cli.flags import command, flag
from manyeyes.cli.trial import app, in_store
from manyeyes.core.wording import columns, count
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.trials.store import TrialStore


@app.command(rich_help_panel="Upkeep")
@command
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
        if made:
            console.say("Next: after a fix, run /harvest in Claude Code, or `manyeyes trial harvest`.", "bold")
        if as_json:
            console.print_json({"schema": 1, "made": made, "commands": commands, "remind": remind})

    in_store(console, work, must_exist=False)


@app.command(rich_help_panel="Upkeep")
@command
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
