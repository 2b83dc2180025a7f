"""doctor.py and selftest.py, which may be started by a Python that lacks the dependencies."""

import os
import runpy
import sys

from manyeyes.core.held import held_values
from manyeyes.health.doctor import INSTALL, Visit, doctor, missing_dependencies
from manyeyes.privacy.redact import Redactor
from manyeyes.record.console import Console


def run_from_checkout(command: str) -> None:
    if not (missing := missing_dependencies()):
        sys.argv.insert(1, command)
        runpy.run_module("manyeyes", run_name="__main__")
    elif command == "doctor":
        sys.exit(doctor(Console(Redactor(held_values(os.environ)), sys.stdout), Visit(), as_json="--json" in sys.argv))
    else:
        sys.exit(f"This Python lacks {', '.join(missing)}. Run: {INSTALL} && .venv/bin/python {command}.py")
