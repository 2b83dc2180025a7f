"""Whether a recorded process still runs."""

CLOCK_SLACK = 2  # seconds: a process's start is derived from the boot time, which is rounded


def runs_since(pid: int, moment: float) -> bool:
    """Whether the process has been running since this time, which a later one with the same id has not."""
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() == psutil.STATUS_ZOMBIE:
            return False
        return process.create_time() <= moment + CLOCK_SLACK
    except (psutil.Error, OverflowError):
        return False
