"""pipeline start, its queue, and apply."""

import typer

from manyeyes.cli import hooks

app = typer.Typer(help="Plan, review, implement, test and oversee a change, with you in control.")
app.add_typer(hooks.app, name="hooks")
