"""Read one JSON request on stdin and write JSON events on stdout, one a line."""

import json
import os
import sys

from .watchdog import exit_with_parent
from .worker import serve


def main() -> int:
    # Native code may print, so events get a private copy of stdout and everything else goes to stderr.
    events = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    exit_with_parent()

    def emit(event: dict[str, object]) -> None:
        try:
            print(json.dumps(event), file=events, flush=True)
        except OSError:  # Nobody is listening any more.
            os._exit(1)

    return 0 if serve(sys.stdin.buffer.read(), emit) else 1


if __name__ == "__main__":
    # The engine's threads can hold up a normal exit, and every event is already flushed.
    os._exit(main())
