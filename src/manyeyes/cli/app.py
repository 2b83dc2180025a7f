"""The list of commands. Only the one that was asked for is imported and built."""

from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer

from manyeyes import __version__
from manyeyes.cli.coercion import without_pydantic
from manyeyes.cli.command import command
from manyeyes.cli.flags import flag
from manyeyes.cli.help import plain_help

# By heading, each command with its function, or its group of subcommands, in this package.
COMMANDS = {
    "Start here": {"review": "review.review", "ask": "review.ask"},
    "After a round": {
        "resume": "review.resume",
        "report": "report.report",
        "dismiss": "history.dismiss",
        "stats": "history.stats",
    },
    "Without calling a model": {"scan": "review.scan", "merge": "merge.merge"},
    "Workflows": {"hunt": "hunt.app", "pipeline": "pipeline.app", "trial": "trial.app"},
    "Setting up": {
        "doctor": "health.doctor",
        "channels": "health.channels_app",
        "diagnose": "health.diagnose",
        "selftest": "health.selftest",
        "skill": "assistants.skill_app",
        "mcp": "assistants.mcp",
    },
}
SUMMARY = """Send one document or diff to several AI models, and get one merged, checked list of findings.

Start with `manyeyes review FILE`. Add --dry-run to see who would review it and what that would cost."""


def build_app(first_word: str) -> Callable[..., Any]:
    rows = [(heading, name, where) for heading, commands in COMMANDS.items() for name, where in commands.items()]
    wanted = [row for row in rows if row[1] == first_word]
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 120}
    app = typer.Typer(help=SUMMARY, rich_markup_mode=None, add_completion=not wanted, context_settings=settings)
    app.callback()(_top)
    for heading, name, where in wanted or rows:
        module, _, attribute = where.partition(".")
        body = getattr(import_module(f"manyeyes.cli.{module}"), attribute)
        if isinstance(body, typer.Typer):
            app.add_typer(body, name=name, rich_help_panel=heading)
        else:
            app.command(name, rich_help_panel=heading)(command(body))
    built: Callable[..., Any] = without_pydantic(typer.main.get_command(plain_help(app)))
    return built


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"manyeyes {__version__}")
        raise typer.Exit


def _top(
    version: Annotated[bool, flag("--version", "Show the version.", callback=_print_version, is_eager=True)] = False,
) -> None:
    pass
