"""Read one JSON request on stdin and write JSON events on stdout, one a line."""

import ctypes
import json
import os
import signal
import sys
import threading
import time

from .worker import serve

STDOUT = 1
STDERR = 2
PR_SET_PDEATHSIG = 1
PARENT_CHECK_SECONDS = 0.5


def main() -> int:
    # Native code may print, so events get a private copy of stdout and everything else goes to stderr.
    events = os.fdopen(os.dup(STDOUT), "w", encoding="utf-8")
    os.dup2(STDERR, STDOUT)
    exit_with_parent()

    def emit(event: dict[str, object]) -> None:
        try:
            print(json.dumps(event), file=events, flush=True)
        except OSError:  # Nobody is listening any more.
            os._exit(1)

    succeeded = serve(sys.stdin.buffer.read(), emit)
    return 0 if succeeded else 1


def exit_with_parent() -> None:
    """End the worker when its parent dies, so that no orphan keeps gigabytes of memory."""
    if sys.platform == "linux":
        # The kernel does this even while native code holds the interpreter lock, as it does during loading.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=watch_parent, args=(os.getppid(),), daemon=True).start()


def watch_parent(parent_pid: int) -> None:
    while os.getppid() == parent_pid:
        time.sleep(PARENT_CHECK_SECONDS)
    os._exit(1)


if __name__ == "__main__":
    # The engine's threads can hold up a normal exit, and every event is already flushed.
    os._exit(main())
