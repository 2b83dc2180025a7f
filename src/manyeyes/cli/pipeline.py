"""pipeline start, its queue, and apply."""

import typer

app = typer.Typer(help="Plan, review, implement, test and oversee a change, with you in control.")
