"""The screen. Text is redacted on the way, and is never markup."""

import contextlib
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TextIO

from manyeyes.core.held import held_values
from manyeyes.core.problems import Problem
from manyeyes.privacy.redact import Redactor, redact_json

if TYPE_CHECKING:
    from manyeyes.record.terminal import Row, Terminal


class Console:
    """With --json the console is stderr, so that stdout holds one document. A stream of None shows nothing."""

    def __init__(self, redactor: Redactor, stream: TextIO | None) -> None:
        self.redactor = redactor
        self.stream = stream
        self.listeners: list[Callable[[str], None]] = []
        self._terminal: Terminal | None = None
        if stream and stream.isatty() and os.environ.get("TERM") != "dumb":
            with contextlib.suppress(ImportError):  # so that doctor can name it as missing
                from manyeyes.record import terminal

                self._terminal = terminal.Terminal(stream)

    @classmethod
    def on(cls, stream: TextIO | None) -> "Console":
        """One that knows the environment's keys from its first line on."""
        return cls(Redactor(held_values(os.environ)), stream)

    @property
    def is_terminal(self) -> bool:
        return self._terminal is not None

    @property
    def can_ask(self) -> bool:
        return self.stream is not None and self.stream.isatty() and sys.stdin is not None and sys.stdin.isatty()

    def say(self, text: str = "", style: str = "") -> None:
        """To the screen and the log."""
        self._write(self.log(text), style)

    def log(self, text: str) -> str:
        shareable = self.redactor.shareable(text)
        for listener in self.listeners:
            listener(shareable)
        return shareable

    def show(self, text: str = "", style: str = "") -> None:
        """To the screen alone: for words of the material or of an answer."""
        if self.stream:
            self._write(self.redactor.shareable(text), style)

    def progress(self, text: str) -> None:
        """A line that the live table makes needless on a terminal."""
        self.log(text) if self._terminal else self.say(text)

    def problem(self, problem: Problem) -> None:
        who = f"{problem.channel}: " if problem.channel else ""
        self.say(f"{who}{problem.code}: {problem.detail}", "red")
        if problem.code not in ("bad_input", "bad_config"):  # there the detail is the cause
            self.say(f"  Cause: {problem.likely_cause}")
        self.say(f"  Fix:   {problem.suggested_fix}")

    def fatal(self, *problems: Problem) -> None:
        """Why the command ends here, on stderr."""
        if self.stream is sys.stdout and not (self._terminal and sys.stderr.isatty()):
            self.stream, self._terminal = sys.stderr, None
        for problem in problems:
            self.problem(problem)

    def confirm(self, question: str) -> bool:
        self.say(f"{question} [y/N]")
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def print_json(self, document: Any) -> None:
        self.print_text(json.dumps(redact_json(document, self.redactor.deliverable), indent=2) + "\n", redacted=True)

    def print_text(self, text: str, *, redacted: bool = False) -> None:
        """A deliverable, to stdout."""
        with contextlib.suppress(OSError):
            sys.stdout.write(text if redacted else self.redactor.deliverable(text))
            sys.stdout.flush()

    @contextlib.contextmanager
    def live(self, rows: Callable[[], Sequence["Row"]]) -> Iterator[None]:
        def redacted() -> list["Row"]:
            return [tuple(map(self.redactor.shareable, row)) for row in rows()]

        with self._terminal.live(redacted) if self._terminal else contextlib.nullcontext():
            yield

    def _write(self, text: str, style: str) -> None:
        # A closed pipe or a hung-up terminal must not lose answers that are paid for.
        with contextlib.suppress(OSError, ValueError):
            if self._terminal:
                self._terminal.write(text, style)
            elif self.stream:
                print(text, file=self.stream, flush=True)
