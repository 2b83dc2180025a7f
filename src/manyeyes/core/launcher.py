"""The command by which another process starts this installation, with no environment activated."""

import sys
import sysconfig
from pathlib import Path


def launcher() -> list[str]:
    """The installed script, where there is one."""
    script = Path(sysconfig.get_path("scripts")) / "manyeyes"
    if script.is_file():
        return [str(script)]
    return module_launcher()


def module_launcher() -> list[str]:
    """-P keeps the working directory's modules from standing in for ours."""
    return [sys.executable, "-P", "-m", "manyeyes"]
