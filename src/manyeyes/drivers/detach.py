"""A process that outlives its terminal."""

import subprocess
from collections.abc import Sequence
from pathlib import Path


def start_detached(argv: Sequence[str], log: Path) -> int:
    """Appends its output to the log, and returns its process id."""
    with log.open("ab") as output:
        process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
    return process.pid
