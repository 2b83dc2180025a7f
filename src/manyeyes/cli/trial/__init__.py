"""The trial commands, by heading."""

from collections.abc import Callable

import typer

from manyeyes.cli.command import command
from manyeyes.cli.trial import advise, cycle, prune, score, sweep, tasks, upkeep

COMMANDS: dict[str, tuple[Callable[..., int | None], ...]] = {
    "Tasks": (tasks.harvest, tasks.lesson, tasks.preflight),
    "Measuring": (sweep.sweep, score.score),
    "The cycle": (cycle.status, cycle.evolve, cycle.promote, cycle.bury, cycle.restore),
    "Upkeep": (upkeep.init, upkeep.clean, upkeep.lint, upkeep.usage),
}

app = typer.Typer(help="Measure whether a skill or a rule makes your coding agent better.")
for heading, bodies in COMMANDS.items():
    for body in bodies:
        app.command(rich_help_panel=heading)(command(body))
app.add_typer(prune.app, name="prune", rich_help_panel="The cycle")
app.add_typer(advise.app, name="advise", rich_help_panel="Upkeep")
