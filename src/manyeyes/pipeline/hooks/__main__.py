"""What Claude Code runs: `python -m manyeyes.pipeline.hooks EVENT [HOME]`, with one JSON object on stdin."""

import json
import os
import signal
import sys
from typing import Any

GUARDED = "PreToolUse"
BLOCK = 2  # any other code lets a command run; after the other events, 2 only shows the message
GUARD_SECONDS = 3  # a hook that is still at work after 5 lets it run too


def main(event: str = GUARDED, home: str = "") -> int:
    try:
        from manyeyes.drivers.tree import CHILD_MARK

        if os.environ.get(CHILD_MARK):
            return 0
        if home:
            os.environ.setdefault("MANYEYES_HOME", home)
        return _guard() if event == GUARDED else _inform(event)
    except BaseException as error:
        print(_failure(event, error), file=sys.stderr)
        return BLOCK


def _guard() -> int:
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, _out_of_time)
        signal.alarm(GUARD_SECONDS)
    from manyeyes.pipeline.hooks.dangers import find_danger

    given = _read_input()
    if given.get("tool_name", "Bash") != "Bash":
        return 0
    command = given["tool_input"]["command"]
    if not isinstance(command, str):
        raise TypeError("the command is not text")
    # Nothing for a harmless command: "allow" would skip the user's own permission prompt.
    if not (danger := find_danger(command, given.get("cwd") or os.getcwd())):  # noqa: PTH109
        return 0
    print(f"manyeyes blocked this command ({danger.action}): it {danger.effect}.", file=sys.stderr)
    print("Do not try another spelling. If it is wanted, ask the user to run it in a terminal.", file=sys.stderr)
    return BLOCK


def _inform(event: str) -> int:
    if event == "SessionStart":
        from manyeyes.pipeline.hooks.snapshot import brief

        print(json.dumps(brief(_read_input())))
    else:
        from manyeyes.pipeline.hooks.failed_tests import queue_failure

        if reply := queue_failure(_read_input()):
            print(json.dumps(reply))
    return 0


def _read_input() -> dict[str, Any]:
    given = json.loads(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    if not isinstance(given, dict):
        raise TypeError("the input is not a JSON object")
    return given


def _out_of_time(*_: object) -> None:
    raise TimeoutError


def _failure(event: str, error: BaseException) -> str:
    if event == GUARDED:  # the error's message may hold a secret, and there may be no time to load the redactor
        return (
            f"manyeyes blocked this command, as it could not be checked ({type(error).__name__}). Try a simpler one. "
            "If this persists, ask the user to run `manyeyes pipeline hooks install` or `uninstall`."
        )
    from manyeyes.core.held import held_values
    from manyeyes.privacy.redact import Redactor

    message = f"manyeyes: the {event} hook failed: {error}. `manyeyes doctor` checks the set-up."
    return Redactor(held_values(os.environ)).shareable(message)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:3]))
