"""The scenarios of `selftest`. Each plays the user, and yields its claims with whether they hold."""

from manyeyes.health.checks import hunts, leaks, money, pipelines, rounds, trials

SCENARIOS = [scenario for module in (rounds, leaks, money, hunts, pipelines, trials) for scenario in module.SCENARIOS]
