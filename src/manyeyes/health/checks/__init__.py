"""The scenarios of `selftest`. Each plays the user, and yields its claims with whether they hold."""

from manyeyes.health.checks import leaks, rounds

SCENARIOS = [scenario for module in (rounds, leaks) for scenario in module.SCENARIOS]
