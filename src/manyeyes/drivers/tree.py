"""Ending a child and everything that it started."""

import contextlib
import os
import signal
import subprocess
import sys
from typing import TYPE_CHECKING

from manyeyes.drivers import windows

if TYPE_CHECKING:
    import psutil

CHILD_MARK = "MANYEYES_CHILD"


class ProcessTree:
    """The child's process group or Job Object, its descendants, and any daemon that still carries its mark."""

    def __init__(self, pid: int, mark: str) -> None:
        self._pid, self._mark = pid, mark
        self._known: set[psutil.Process] = set()
        self._job = windows.JobObject(pid) if windows.is_windows() else None
        self._keeper = None if self._job else _start_keeper(pid)

    def terminate(self) -> None:
        self._known = self._strays()
        self._signal_group(force=False)

    def kill(self) -> None:
        strays = self._known | self._strays()
        self._signal_group(force=True)
        if strays:
            import psutil

            for process in strays:
                with contextlib.suppress(psutil.Error):
                    process.kill()
        if self._keeper:
            self._keeper.communicate(b"done\n")

    def _strays(self) -> "set[psutil.Process]":
        """Those that the group's signal may miss."""
        try:
            import psutil
        except ImportError:  # doctor runs before the dependencies are installed
            return set()
        found = set()
        with contextlib.suppress(psutil.Error):
            found.update(psutil.Process(self._pid).children(recursive=True))
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                if process.environ().get(CHILD_MARK) == self._mark:
                    found.add(process)
        return found

    def _signal_group(self, *, force: bool) -> None:
        if self._job:
            self._job.end()
        elif sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL if force else signal.SIGTERM)


def _start_keeper(group: int) -> subprocess.Popen[bytes] | None:
    """A shell that ends the group if our end of its pipe closes unannounced, as after `kill -9`."""
    try:
        return subprocess.Popen(
            ["/bin/sh", "-c", f"read word || kill -s KILL -- -{group}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={},
            start_new_session=True,
        )
    except OSError:
        return None
