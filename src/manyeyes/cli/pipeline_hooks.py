"""pipeline hooks install and uninstall."""

import typer

from manyeyes.cli import flags
from manyeyes.cli.command import command
from manyeyes.record.console import Console

app = typer.Typer(help="Hooks for Claude Code: a snapshot, a guard, and a second look at failed tests.")


@app.command()
@command
def install(*, as_json: flags.JsonFlag = False, channels: flags.Unused = None, console: Console) -> None:
    """Add the hooks to this repository's .claude/settings.local.json."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.pipeline.hooks.install import install

    result = run_interruptible(install(console))
    if as_json:
        console.print_json(result)


@app.command()
@command
def uninstall(*, as_json: flags.JsonFlag = False, channels: flags.Unused = None, console: Console) -> None:
    """Take them out again, and leave the rest of the file."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.pipeline.hooks.install import uninstall

    result = run_interruptible(uninstall(console))
    if as_json:
        console.print_json(result)
