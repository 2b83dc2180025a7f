"""Behavioural checks of the installed product, against a stand-in vendor on loopback."""

import os
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from manyeyes.core.problems import Exit
from manyeyes.health.checks import SCENARIOS
from manyeyes.health.checks.base import Expectation, Scenario
from manyeyes.record.console import Console
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import SAMPLE_CODE, StandIn

_MOST_WORKERS = 8
_WORKERS_PER_CPU = 2


def selftest(console: Console) -> int:
    cpus = os.cpu_count() or 1
    workers = min(_MOST_WORKERS, _WORKERS_PER_CPU * cpus)
    passed = 0
    failed = 0
    with ThreadPoolExecutor(workers) as pool:
        for expectations in pool.map(_play, SCENARIOS):
            for expectation in expectations:
                if expectation.holds:
                    passed += 1
                    console.say(f"ok    {expectation.text}")
                else:
                    failed += 1
                    console.say(f"FAIL  {expectation.text}", "red")

    summary = f"\n{passed} passed, {failed} failed"
    if failed:
        console.say(summary, "bold red")
        return Exit.FAILED
    console.say(summary, "bold green")
    return Exit.DONE


def _play(scenario: Scenario) -> list[Expectation]:
    """Plays a scenario in a rig of its own. If it breaks off, what it has shown so far still counts."""
    expectations = []
    try:
        with tempfile.TemporaryDirectory(prefix="manyeyes-selftest-") as folder, StandIn() as vendor:
            rig = Rig(Path(folder), vendor)
            rig.write("users.py", SAMPLE_CODE)
            for expectation in scenario(rig):
                expectations.append(expectation)
    except Exception as error:
        message = traceback.format_exception_only(error)[-1].strip()
        expectations.append(Expectation(f"{scenario.__name__}: {message}", holds=False))
    return expectations
