"""Behavioural checks of the installed product, against a stand-in vendor on loopback."""

import os
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from manyeyes.core.problems import Exit
from manyeyes.health.checks import SCENARIOS
from manyeyes.health.checks.base import Scenario
from manyeyes.record.console import Console
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import SAMPLE_CODE, StandIn


def selftest(console: Console) -> int:
    passed = failed = 0
    with ThreadPoolExecutor(min(8, 2 * (os.cpu_count() or 1))) as pool:
        for checks in pool.map(_play, SCENARIOS):
            for claim, holds in checks:
                console.say(f"{'ok  ' if holds else 'FAIL'}  {claim}", "" if holds else "red")
                passed, failed = passed + holds, failed + (not holds)
    console.say(f"\n{passed} passed, {failed} failed", "bold red" if failed else "bold green")
    return Exit.FAILED if failed else Exit.DONE


def _play(scenario: Scenario) -> list[tuple[str, bool]]:
    checks: list[tuple[str, bool]] = []
    try:
        with tempfile.TemporaryDirectory(prefix="manyeyes-selftest-") as folder, StandIn() as vendor:
            rig = Rig(Path(folder), vendor)
            rig.write("users.py", SAMPLE_CODE)
            for claim, holds in scenario(rig):
                checks.append((claim, bool(holds)))
    except Exception as error:
        checks.append((f"{scenario.__name__}: {traceback.format_exception_only(error)[-1].strip()}", False))
    return checks
