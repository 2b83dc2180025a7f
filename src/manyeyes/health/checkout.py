"""doctor.py and selftest.py, which may be started by a Python that lacks the dependencies."""

import runpy
import sys

from manyeyes.health.doctor import INSTALL, Visit, doctor, missing_dependencies
from manyeyes.record.console import Console


def run_from_checkout(command: str) -> None:
    if not (missing := missing_dependencies()):
        sys.argv.insert(1, command)
        runpy.run_module("manyeyes", run_name="__main__")
    elif command == "doctor":
        sys.exit(doctor(Console.on(sys.stdout), Visit(), as_json="--json" in sys.argv))
    else:
        sys.exit(f"This Python lacks {', '.join(missing)}. Run: {INSTALL} && .venv/bin/python {command}.py")
