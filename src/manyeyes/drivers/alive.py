"""Whether a recorded process still runs."""

CLOCK_SLACK = 2  # seconds: a process's start is derived from the boot time, which is rounded


def runs_since(pid: int, moment: float) -> bool:
    """False for a later process that was given the same id."""
    import psutil

    try:
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= moment + CLOCK_SLACK
    except (psutil.Error, OverflowError):
        return False
