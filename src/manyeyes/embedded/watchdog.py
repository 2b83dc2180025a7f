"""End the worker when its parent dies, so that no orphan keeps gigabytes of memory."""

import ctypes
import os
import signal
import sys
import threading
import time

PR_SET_PDEATHSIG = 1


def exit_with_parent() -> None:
    if sys.platform == "linux":
        # The kernel does this even while native code holds the interpreter lock, as it does during loading.
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
