"""review, ask and resume."""

import sys
from collections.abc import Coroutine
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from manyeyes.cli import flags
from manyeyes.cli.flags import Who, flag
from manyeyes.core.answer import MARKER
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.review.command import Ending
    from manyeyes.review.options import Options

Paths = Annotated[
    list[str] | None, typer.Argument(metavar="PATH", help="Files, folders, or - for stdin.", show_default=False)
]


@dataclass
class How:
    system: Annotated[
        str | None, flag("--system", "general, code, design, security, contract, legal-research, or a file.", "PRESET")
    ] = None
    marker: Annotated[str, flag("--marker", f"The answer's last line ({MARKER}).", "TEXT")] = MARKER
    quorum: flags.Quorum = None
    min_reviews: flags.MinReviews = None
    out: flags.Out = None
    dry_run: flags.DryRun = False

    def options(self, who: Who) -> "Options":
        from manyeyes.review.options import Options

        return Options(selection=who.selection(), channels=who.channels, max_cost=who.max_cost, **vars(self))


def review(
    *,
    paths: Paths = None,
    question: Annotated[str, flag("--question", "What to look at in particular, or @FILE.", "TEXT")] = "",
    ask: Annotated[str | None, flag("--ask", "Ask a question instead of reviewing.", "TEXT")] = None,
    fail_on: flags.FailOn = None,
    how: How,
    who: Who,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Review files with several models at once."""
    if ask is not None and question:
        raise typer.BadParameter("give --ask or --question, not both")
    options = replace(how.options(who), question=ask or question, ask=ask is not None, fail_on=fail_on)
    return _round(options, paths or [], console, as_json=as_json)


def ask(
    *,
    question: Annotated[str, typer.Argument(help="The question, or @FILE.", show_default=False)],
    paths: Paths = None,
    how: How,
    who: Who,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Put a quick question to several models, and print each answer."""
    return _round(replace(how.options(who), question=question, ask=True), paths or [], console, as_json=as_json)


def resume(
    *,
    name: flags.RoundName = None,
    out: flags.Out = None,
    models: flags.Models = None,
    channels: flags.ChannelsFile = None,
    max_cost: flags.MaxCost = None,
    timeout: flags.Timeout = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Finish a round: call only the reviewers that gave no valid review."""
    from manyeyes.review import resume

    given = How(out=out).options(Who(models=models, channels=channels, max_cost=max_cost, timeout=timeout))
    return _finish(resume.resume(name, given, console), console, as_json=as_json)


def _round(options: "Options", paths: list[str], console: Console, *, as_json: bool) -> int:
    from manyeyes.core.problems import bad_input
    from manyeyes.documents.files import read_paths
    from manyeyes.documents.material import Material
    from manyeyes.drivers.signals import interrupt, on_signals
    from manyeyes.review import command

    async def read() -> Material:
        if not paths and options.ask:
            return Material("")
        if not paths and (sys.stdin is None or sys.stdin.isatty()):
            raise bad_input("there is nothing to review", "Give a file, as in `manyeyes review report.md`.")
        with on_signals(interrupt):  # reading may block
            return read_paths(paths or ["-"])

    return _finish(command.review(options, read, console), console, as_json=as_json)


def _finish(work: Coroutine[Any, Any, "Ending"], console: Console, *, as_json: bool) -> int:
    from manyeyes.drivers.signals import run_interruptible

    ending = run_interruptible(work)
    if as_json:
        console.print_json(ending.result)
    return ending.exit_code
