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
_SWEEPS = 3  # a process may start another between being found and being killed
_KEEPER = 'read group; read word && exit; [ -n "$group" ] && kill -s KILL -- "-$group"; exec "$@"'


class ProcessTree:
    """The child's process group or Job Object, its descendants, and any daemon that still carries its mark.

    It is made before the child starts, so that there is no moment at which `kill -9` would leave that behind.
    """

    def __init__(self, *, watched: bool = True) -> None:
        self._watched = watched
        self.mark = os.urandom(8).hex()
        self._pid: int | None = None
        self._known: set[psutil.Process] = set()
        self._job: windows.JobObject | None = None
        self._keeper = _start_keeper(self.mark) if watched and not windows.is_windows() else None

    def adopt(self, pid: int) -> None:
        self._pid = pid
        self._job = windows.JobObject(pid) if windows.is_windows() else None
        if self._keeper and self._keeper.stdin:
            with contextlib.suppress(OSError):
                os.write(self._keeper.stdin.fileno(), b"%d\n" % pid)

    def terminate(self) -> None:
        self._known = _strays(self.mark, self._pid)
        self._signal_group(force=False)

    def kill(self) -> None:
        strays = self._known | _strays(self.mark, self._pid) if self._watched else self._known
        self._signal_group(force=True)
        _sweep(strays, self.mark)
        if self._keeper:
            self._keeper.communicate(b"\ndone\n")

    def _signal_group(self, *, force: bool) -> None:
        if self._job:
            self._job.end()
        elif self._pid and sys.platform != "win32":
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._pid, signal.SIGKILL if force else signal.SIGTERM)


def _strays(mark: str, parent: int | None = None) -> "set[psutil.Process]":
    """Those that the group's signal may miss."""
    try:
        import psutil
    except ImportError:  # so that doctor can name it as missing
        return set()
    found: set[psutil.Process] = set()
    with contextlib.suppress(psutil.Error):
        found.update(psutil.Process(parent).children(recursive=True) if parent else ())
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            if process.environ().get(CHILD_MARK) == mark:
                found.add(process)
    return found


def _sweep(strays: "set[psutil.Process]", mark: str) -> None:
    for _ in range(_SWEEPS):
        if not strays:
            return
        import psutil

        for process in strays:
            with contextlib.suppress(psutil.Error):
                process.kill()
        strays = _strays(mark) - strays


def _start_keeper(mark: str) -> subprocess.Popen[bytes] | None:
    """A shell that ends the group, and then the daemons, if our end of its pipe closes unannounced."""
    try:
        return subprocess.Popen(
            ["/bin/sh", "-c", _KEEPER, "keeper", sys.executable, "-P", "-m", __name__, mark],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            env={name: os.environ[name] for name in ("HOME", "PYTHONPATH", "LD_LIBRARY_PATH") if name in os.environ},
            start_new_session=True,
        )
    except OSError:
        return None


if __name__ == "__main__":
    _sweep(_strays(sys.argv[1]), sys.argv[1])
