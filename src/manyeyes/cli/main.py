"""The entry point, and the one outer error handler."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import typer

from manyeyes.cli.app import build_app
from manyeyes.cli.name_runs import split_name_runs
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.drivers.signals import interrupt, on_signals
from manyeyes.record.console import Console


def main(argv: Sequence[str] | None = None) -> NoReturn:
    gc.set_threshold(100_000)  # start-up makes many objects and no garbage
    words = list(sys.argv[1:] if argv is None else argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    as_json = "--json" in words
    console = Console.on(sys.stderr if as_json else sys.stdout)
    code, problems = _run(words, console)
    console.fatal(*problems)
    if as_json and problems:
        console.print_json(_failure(words, problems))
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # the reader has gone; without this Python would change the exit code
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()  # spares a last collection on the way out
    sys.exit(code)


def _run(words: list[str], console: Console) -> tuple[int, Sequence[Problem]]:
    try:
        with on_signals(interrupt):
            args = split_name_runs(words) or ["--help"]
            code = build_app(args[0])(args, prog_name="manyeyes", standalone_mode=False, obj=console)
        return int(code or 0), ()
    except StopError as stop:
        return stop.exit_code, stop.problems
    except (KeyboardInterrupt, typer.Abort):
        return Exit.INTERRUPTED, [Problem("cancelled", "interrupted", fix="Run it again.")]
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "manyeyes")
        message = getattr(error, "format_message", error.__str__)()
        return Exit.USAGE, [Problem("bad_input", message, fix=f"`{command} --help` shows the usage.")]
    except Exception as error:
        from manyeyes.record.run_log import record_crash

        return Exit.CRASH, [record_crash(error, console)]


def _failure(words: list[str], problems: Sequence[Problem]) -> dict[str, object]:
    """No list of findings or hits: a script must not be able to read a failure as "none"."""
    verdict = {"verdict": "inconclusive"} if words[0] in ("review", "ask", "resume", "merge") else {"status": "failed"}
    return {"schema": 1, **verdict, "problems": [problem.as_json() for problem in problems]}
