"""The scenarios of `selftest`. Each plays the user, and yields its claims with whether they hold."""

from manyeyes.health.checks import hunts, leaks, rounds

SCENARIOS = [scenario for module in (rounds, leaks, hunts) for scenario in module.SCENARIOS]
