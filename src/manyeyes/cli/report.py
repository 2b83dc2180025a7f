"""report."""

from pathlib import Path
from typing import Annotated

import typer

from manyeyes.cli import flags
from manyeyes.cli.flags import flag, one_of
from manyeyes.record.console import Console
from manyeyes.report.formats import FORMAT_ALIASES, FORMAT_NAMES, JSON_FORMATS


def report(
    *,
    name: flags.RoundName = None,
    form: Annotated[
        str | None,
        flag("--format", f"{', '.join(FORMAT_NAMES)}.", "FORMAT", callback=one_of(*FORMAT_NAMES, *FORMAT_ALIASES)),
    ] = None,
    output: Annotated[Path | None, flag("--output", "Write it here, not to stdout.", "FILE")] = None,
    post: Annotated[bool, flag("--post", "Post the github format to the pull request.")] = False,
    pr: Annotated[str | None, flag("--pr", "Where to post; the reviewed one by default.", "REF")] = None,
    out: flags.Out = None,
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> None:
    """Show a round again, or as HTML, SARIF, a pull-request review or Word comments."""
    from manyeyes.review.commands.report import report

    form = FORMAT_ALIASES.get(form or "", form) or ("github" if post or pr else "json" if as_json else "summary")
    if (post or pr) and form != "github":
        raise typer.BadParameter("--post and --pr go with --format github")
    if as_json and (post or output or form not in JSON_FORMATS):
        raise typer.BadParameter("--json goes with printing the json, sarif or github format")
    output = output.expanduser() if output and str(output) != "-" else None
    report(name, flags.out_folder(out), console, form=form, output=output, post=post, pr=pr)
