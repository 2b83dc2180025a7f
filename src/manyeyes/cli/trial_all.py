"""Importing a module of trial commands adds them to the group. List each such module here, not in app.py."""

from manyeyes.cli import (
    trial,
    trial_cycle,  # noqa: F401
    trial_upkeep,  # noqa: F401
    trial_verdicts,  # noqa: F401
)

app = trial.app
