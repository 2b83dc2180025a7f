"""review, ask, resume and scan."""

from collections.abc import Coroutine
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from manyeyes.cli import flags
from manyeyes.cli.flag_groups import PanelFlags, PrivacyFlags, RoundFlags, SourceFlags
from manyeyes.cli.flags import flag
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.review.ending import CommandResult
    from manyeyes.review.options import Options


def review(
    *,
    what: SourceFlags,
    question: Annotated[str, flag("--question", "What to look at in particular, or @FILE.", "TEXT")] = "",
    ask: Annotated[str | None, flag("--ask", "Ask a question instead of reviewing.", "TEXT")] = None,
    challenge: Annotated[bool, flag("--challenge", "Have another vendor check each lone or disputed finding.")] = False,
    check_links: Annotated[bool, flag("--check-links", "See whether each cited URL is live.")] = False,
    fail_on: flags.FailOn = None,
    how: RoundFlags,
    who: PanelFlags,
    privacy: PrivacyFlags,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Review files, a folder, a diff or a pull request with several models at once."""
    if ask is not None and question:
        raise typer.BadParameter("give --ask or --question, not both")
    options = replace(how.options(who, privacy), question=ask or question, ask=ask is not None, fail_on=fail_on)
    options = replace(options, challenge=challenge and not options.ask, check_links=check_links)
    return _round(options, what, console, as_json=as_json)


def ask(
    *,
    question: Annotated[str, typer.Argument(help="The question, or @FILE.", show_default=False)],
    what: SourceFlags,
    how: RoundFlags,
    who: PanelFlags,
    privacy: PrivacyFlags,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Put a quick question to several models, and print each answer."""
    return _round(replace(how.options(who, privacy), question=question, ask=True), what, console, as_json=as_json)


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
    from manyeyes.review.commands.resume import resume

    given = RoundFlags(out=out).options(
        PanelFlags(models=models, channels=channels, max_cost=max_cost, timeout=timeout), PrivacyFlags()
    )
    return _finish(resume(name, given, console), console, as_json=as_json)


def scan(
    *,
    paths: Annotated[list[str], typer.Argument(metavar="PATH", help="Files, folders, or - for stdin.")],
    exclude: flags.Exclude = None,
    strict_pii: Annotated[bool, flag("--strict-pii", "Exit 3 for personal data too.")] = False,
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Look for secrets and personal data. Sends nothing."""
    from manyeyes.documents.files import read_paths
    from manyeyes.engine.context import load_context
    from manyeyes.review.commands.scan import scan

    context = load_context(channels, console)
    return scan(read_paths(paths, exclude or (), scanning=True), context, strict_pii=strict_pii, as_json=as_json)


def _round(options: "Options", what: SourceFlags, console: Console, *, as_json: bool) -> int:
    from manyeyes.review.commands.review import review

    return _finish(review(options, what.source(optional=options.ask).read, console), console, as_json=as_json)


def _finish(work: Coroutine[Any, Any, "CommandResult"], console: Console, *, as_json: bool) -> int:
    from manyeyes.drivers.signals import run_interruptible

    ending = run_interruptible(work)
    if as_json:
        console.print_json(ending.result.as_json())
    return ending.exit_code
