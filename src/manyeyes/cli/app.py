"""The list of commands."""

from collections.abc import Callable
from typing import Annotated

import typer

from manyeyes import __version__
from manyeyes.cli import health, history, hunt, merge, pipeline, report, review, trial
from manyeyes.cli import trial_upkeep as trial_upkeep  # adds its commands to trial.app
from manyeyes.cli import trial_verdicts as trial_verdicts
from manyeyes.cli.flags import command, flag

app = typer.Typer(
    help="Send one document or diff to several AI models, and get one merged, checked list of findings.",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"manyeyes {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[bool, flag("--version", "Show the version.", callback=_print_version, is_eager=True)] = False,
) -> None:
    pass


COMMANDS: dict[str, tuple[Callable[..., int | None], ...]] = {
    "Start here": (review.review, review.ask, review.resume, merge.merge, review.scan),
    "Findings": (report.report, history.dismiss, history.stats),
    "Setting up": (health.doctor, health.diagnose, health.selftest),
}
for panel, bodies in COMMANDS.items():
    for body in bodies:
        app.command(rich_help_panel=panel)(command(body))
app.add_typer(health.channels_app, name="channels", rich_help_panel="Setting up")
app.add_typer(hunt.app, name="hunt", rich_help_panel="Workflows")
app.add_typer(pipeline.app, name="pipeline", rich_help_panel="Workflows")
app.add_typer(trial.app, name="trial", rich_help_panel="Workflows")
