"""How busy this machine is."""

import os
from pathlib import Path


def available_megabytes() -> int | None:
    import psutil

    try:
        return int(psutil.virtual_memory().available // 2**20)
    except (OSError, psutil.Error):
        return None


def runnable_processes() -> float:
    """Other than the caller. Where the system gives no count, its load average stands in."""
    try:
        return int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0]) - 1
    except (OSError, ValueError, IndexError):
        return os.getloadavg()[0] if hasattr(os, "getloadavg") else 0
