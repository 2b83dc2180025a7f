"""hunt run, check and schedule."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from manyeyes.cli import flags
from manyeyes.cli.command import command
from manyeyes.cli.flag_groups import PanelFlags, PrivacyFlags
from manyeyes.cli.flags import flag
from manyeyes.record.console import Console

app = typer.Typer(help="Review what was merged lately, on a schedule.")

Targets = Annotated[list[str], typer.Argument(metavar="TARGET", help="owner/repo, or a local repository.")]
Since = Annotated[str, flag("--since", "How far to look back (2d).", "TIME")]
Lanes = Annotated[int | None, flag("--lanes", "How many reviewers (3, or all that --only names).", "N", min=1)]
System = Annotated[str | None, flag("--system", "A preset or a file (code).", "PRESET")]
QueueFixes = Annotated[bool, flag("--queue-fixes", "Queue critical and high findings for the pipeline.")]
Out = Annotated[Path | None, flag("--out", "Where reports are kept (~/.manyeyes/hunt/reports).", "DIR")]
SCHEDULERS = ("cron", "systemd", "launchd", "actions")


@app.command()
@command
def run(
    *,
    targets: Targets,
    since: Since = "2d",
    lanes: Lanes = None,
    system: System = None,
    queue_fixes: QueueFixes = False,
    out: Out = None,
    exclude: flags.Exclude = None,
    quorum: flags.Quorum = None,
    min_reviews: flags.MinReviews = None,
    who: PanelFlags,
    privacy: PrivacyFlags,
    dry_run: flags.DryRun = False,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Review each pull request that was merged and has not been reviewed."""
    from manyeyes.cli.flag_groups import RoundFlags
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.hunt.run import HuntOptions, run_hunt

    options = RoundFlags(system, quorum=quorum, min_reviews=min_reviews, out=out, dry_run=dry_run).options(who, privacy)
    result, code = run_interruptible(
        run_hunt(HuntOptions(targets, since, options, lanes, exclude or (), queue_fixes), console)
    )
    if as_json:
        console.print_json(result)
    return code


@app.command()
@command
def check(
    *,
    path: Annotated[
        Path | None, typer.Argument(metavar="REPORT_OR_FOLDER", help="The last hunt by default.", show_default=False)
    ] = None,
    repos: Annotated[list[str] | None, flag("--repo", "Recount this one, not the report's.", "TARGET")] = None,
    since: Annotated[str | None, flag("--since", "The window, back from the report's time.", "TIME")] = None,
    period: Annotated[str, flag("--period", "How often the job should run (24h).", "TIME")] = "24h",
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Is this all-zero report right? With no argument, a watchdog for the last hunt."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.hunt.check.command import HuntCheckOptions, check_hunt

    result, code = run_interruptible(check_hunt(HuntCheckOptions(path, repos or (), since, period, channels), console))
    if as_json:
        console.print_json(result)
    return code


@app.command()
@command
def schedule(
    *,
    scheduler: Annotated[str, typer.Argument(metavar="|".join(SCHEDULERS), callback=flags.one_of(*SCHEDULERS))],
    targets: Annotated[
        list[str] | None, typer.Argument(metavar="TARGET", help="By default the last hunt's, else this repository.")
    ] = None,
    at: Annotated[str, flag("--at", "The time of day (09:00): local, or UTC for Actions.", "HH:MM")] = "09:00",
    install_from: Annotated[str | None, flag("--install-from", "For Actions: manyeyes's git URL.", "URL")] = None,
    since: Since = "2d",
    lanes: Lanes = None,
    system: System = None,
    queue_fixes: QueueFixes = False,
    out: Out = None,
    exclude: flags.Exclude = None,
    quorum: flags.Quorum = None,
    min_reviews: flags.MinReviews = None,
    who: PanelFlags,
    privacy: PrivacyFlags,
    call: typer.Context,
    console: Console,
) -> None:
    """Print a definition that runs the hunt daily. The flags of `hunt run` are passed on."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.hunt.schedule.command import ScheduleOptions, definition

    privacy.policy()  # refuses flags that contradict each other
    order = ScheduleOptions(scheduler, targets or (), at, list(_run_flags(call)), who.selection(), install_from)
    console.print_text(run_interruptible(definition(order, console)), redacted=True)


def _run_flags(call: typer.Context) -> Iterator[tuple[str, str | Path | None]]:
    for parameter in call.command.params:
        name, given = parameter.opts[0], call.params[parameter.name or ""]
        if name.startswith("--") and name not in ("--at", "--install-from") and given != parameter.default:
            for value in given if isinstance(given, list | tuple) else [given]:
                yield name, _flag_value(name, value)


def _flag_value(name: str, value: str | float | Path) -> str | Path | None:
    if value is True:
        return None
    return Path(str(value)) if name in ("--out", "--channels") else str(value)
