"""merge."""

from pathlib import Path
from typing import Annotated

import typer

from manyeyes.cli import flags
from manyeyes.cli.flags import flag
from manyeyes.record.console import Console


def merge(
    *,
    answers: Annotated[list[Path], typer.Argument(metavar="ANSWER...", help="One review a file.", show_default=False)],
    against: Annotated[
        list[str] | None, flag("--against", "What was reviewed, to check the quotes; may be repeated.", "PATH")
    ] = None,
    fail_on: flags.FailOn = None,
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Merge reviews from anywhere into one list. Calls nobody."""
    from manyeyes.documents.files import read_paths
    from manyeyes.engine.context import load_context
    from manyeyes.report.summary import summary_lines
    from manyeyes.review.commands.merge import merge_files
    from manyeyes.review.ending import exit_code
    from manyeyes.review.store import redacted

    load_context(channels, console)  # so that the console knows the user's keys, and redacts them
    result = merge_files(answers, read_paths(against) if against else None, gate=bool(fail_on))
    result = redacted(result, console.redactor)
    if as_json:
        console.print_json(result.as_json())
    else:
        for line in summary_lines(result):
            console.show(line.text, line.style)
        # There is no report to hold these.
        for title, remarks in (("Free prose", result.prose), ("Unasked points", result.unasked)):
            for remark in remarks:
                console.show(f"\n{title} from {remark.channel}", "bold")
                console.show(remark.text)
    return exit_code(result, fail_on)
