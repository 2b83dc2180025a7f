"""hunt run, check and schedule."""

from pathlib import Path
from typing import Annotated

import typer

from manyeyes.cli import flags
from manyeyes.cli.flags import Privacy, Who, command, flag
from manyeyes.record.console import Console

app = typer.Typer(help="Review what was merged lately, on a schedule.")

Targets = Annotated[list[str], typer.Argument(metavar="TARGET", help="owner/repo, or a local repository.")]
Since = Annotated[str, flag("--since", "How far to look back (2d).", "TIME")]


@app.command()
@command
def run(
    *,
    targets: Targets,
    since: Since = "2d",
    lanes: Annotated[
        int | None, flag("--lanes", "How many reviewers (3, or all that --only names).", "N", min=1)
    ] = None,
    system: Annotated[str | None, flag("--system", "A preset or a file (code).", "PRESET")] = None,
    queue_fixes: Annotated[bool, flag("--queue-fixes", "Queue critical and high findings for the pipeline.")] = False,
    out: Annotated[Path | None, flag("--out", "Where reports are kept (~/.manyeyes/hunt/reports).", "DIR")] = None,
    exclude: flags.Exclude = None,
    quorum: flags.Quorum = None,
    min_reviews: flags.MinReviews = None,
    who: Who,
    privacy: Privacy,
    dry_run: flags.DryRun = False,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Review each pull request that was merged and has not been reviewed."""
    from manyeyes.cli.review import How
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.hunt.run import Request, run_hunt

    options = How(system, quorum=quorum, min_reviews=min_reviews, out=out, dry_run=dry_run).options(who, privacy)
    result, code = run_interruptible(
        run_hunt(Request(targets, since, options, lanes, exclude or (), queue_fixes), console)
    )
    if as_json:
        console.print_json(result)
    return code
