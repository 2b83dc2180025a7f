"""The scenarios of `selftest`. Each plays the user, and yields what it expects, with whether that holds."""

from manyeyes.health.checks import hunts, leaks, money, pipelines, rounds, trials

SCENARIOS = [
    *rounds.SCENARIOS,
    *leaks.SCENARIOS,
    *money.SCENARIOS,
    *hunts.SCENARIOS,
    *pipelines.SCENARIOS,
    *trials.SCENARIOS,
]
