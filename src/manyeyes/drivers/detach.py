"""A process that outlives its terminal."""

import subprocess
from collections.abc import Sequence
from pathlib import Path


def start_detached(argv: Sequence[str], log: Path) -> int:
    with log.open("ab") as output:
        return subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        ).pid
