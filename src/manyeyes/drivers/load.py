"""How busy this machine is."""

import os
from pathlib import Path

_MEGABYTE = 2**20


def available_megabytes() -> int | None:
    import psutil

    try:
        memory = psutil.virtual_memory()
    except (OSError, psutil.Error):
        return None
    return int(memory.available // _MEGABYTE)


def runnable_processes() -> float:
    """Those other than the caller. Where the system gives no count, its load average stands in."""
    try:
        fields = Path("/proc/loadavg").read_text().split()
        runnable, _, _ = fields[3].partition("/")  # the fourth field is RUNNABLE/ALL
        return int(runnable) - 1
    except (OSError, ValueError, IndexError):
        return _load_average()


def _load_average() -> float:
    if not hasattr(os, "getloadavg"):  # Windows has none
        return 0
    return float(os.getloadavg()[0])
