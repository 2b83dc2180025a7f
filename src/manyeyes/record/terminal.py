"""Colour and the live table, for a real terminal. Only this file loads rich."""

import contextlib
import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import TextIO

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

Row = tuple[str, ...]  # name, state, the share done as a decimal or "", elapsed time, tokens

_HIGHLIGHTS = {r"\bPAID\b": "bold yellow", r"^\s*\[?(critical|high)\b\]?": "red", r"^\s*\[?medium\b\]?": "yellow"}


class Terminal:
    def __init__(self, stream: TextIO) -> None:
        self._console = Console(file=stream, markup=False, highlight=False, emoji=False)

    def write(self, text: str, style: str) -> None:
        line = Text("\n".join(self._wrapped(line) for line in text.split("\n")), style=style)
        for pattern, colour in _HIGHLIGHTS.items():
            line.highlight_regex(pattern, colour)
        self._console.print(line, soft_wrap=True)

    @contextlib.contextmanager
    def live(self, rows: Callable[[], Sequence[Row]]) -> Iterator[None]:
        live = Live(console=self._console, get_renderable=lambda: _table(rows()), redirect_stdout=False)
        with contextlib.suppress(OSError):
            live.start(refresh=True)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                live.stop()

    def _wrapped(self, line: str) -> str:
        """At spaces, and indented, so that a path stays whole and a list stays readable."""
        if len(line) <= self._console.width:
            return line
        indent = " " * (len(line) - len(line.lstrip()) + 4)
        return textwrap.fill(
            line, self._console.width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )


def _table(rows: Sequence[Row]) -> Table:
    table = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    for justify in ("left", "left", "left", "right", "right"):
        table.add_column(no_wrap=True, justify=justify)
    for name, state, share, elapsed, tokens in rows:
        colour = "green" if state == "done" else "red" if state.startswith("failed") else ""
        bar = ProgressBar(total=1, completed=float(share), width=20) if share else Text()
        table.add_row(Text(name), Text(state, style=colour), bar, Text(elapsed), Text(tokens, style="dim"))
    return table
