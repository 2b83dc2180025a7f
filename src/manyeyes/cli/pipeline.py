"""pipeline start, its queue, and apply."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from manyeyes.cli import flags, pipeline_hooks
from manyeyes.cli.command import command
from manyeyes.cli.flag_groups import PanelFlags, PrivacyFlags
from manyeyes.cli.flags import JsonFlag, Unused, flag
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError, stop_on_disk_error
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.pipeline.tasks.options import TaskOptions

app = typer.Typer(help="Plan, review, implement, test and oversee a change, with you in control.")
app.add_typer(pipeline_hooks.app, name="hooks")

TaskId = Annotated[str, typer.Argument(metavar="ID", help="The task's id.", show_default=False)]


@dataclass
class TaskFlags:
    test: Annotated[str, flag("--test", "Runs in the copy after each attempt. Never guessed.", "COMMAND")] = ""
    roles: Annotated[
        list[str] | None, flag("--role", "Who takes plan, review, implement or oversee.", "ROLE=CHANNEL")
    ] = None
    mode: Annotated[str, flag("--mode", "safe_automatic (the default) or aggressive_automatic.", "MODE")] = ""

    def options(self, who: PanelFlags, privacy: PrivacyFlags) -> "TaskOptions":
        from manyeyes.pipeline.tasks.config import parse_mode
        from manyeyes.pipeline.tasks.options import TaskOptions, parse_roles

        roles, mode = parse_roles(self.roles or ()), self.mode and parse_mode(self.mode, "--mode")
        return TaskOptions(
            who.selection(), privacy.policy(), who.channels, who.max_cost, roles, mode, self.test.strip()
        )


@app.command()
@command
def start(
    *,
    task: Annotated[str, typer.Argument(metavar="TASK", help="What to change, in words.", show_default=False)],
    no_planning: Annotated[bool, flag("--no-planning", "Skip the plan.")] = False,
    no_review: Annotated[bool, flag("--no-review", "Skip the review of the plan.")] = False,
    task_flags: TaskFlags,
    who: PanelFlags,
    privacy: PrivacyFlags,
    dry_run: flags.DryRun = False,
    as_json: JsonFlag = False,
    console: Console,
) -> int:
    """Take a task to a tested, overseen patch. Your files stay as they are."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.pipeline import starting
    from manyeyes.pipeline.tasks.kinds import ROLES

    skipped = {"plan": no_planning, "review": no_review}
    phases = [role for role in ROLES if not skipped.get(role)]
    with _naming_failures():
        work = starting.start(task, phases, task_flags.options(who, privacy), console, dry_run=dry_run)
        return _finish(console, as_json, *run_interruptible(work))


@app.command()
@command
def show(*, task_id: TaskId, channels: Unused = None, as_json: JsonFlag = False, console: Console) -> int:
    """Show what is waiting, or what was made."""
    from manyeyes.pipeline import control

    with _naming_failures():
        return _finish(console, as_json, control.show(task_id, console, as_json=as_json))


@app.command()
@command
def approve(*, task_id: TaskId, channels: Unused = None, as_json: JsonFlag = False, console: Console) -> int:
    """Release a held task for the next run."""
    from manyeyes.pipeline import control

    with _naming_failures():
        return _finish(console, as_json, control.approve(task_id, console))


@app.command()
@command
def reject(
    *,
    task_id: TaskId,
    reason: Annotated[str, flag("--reason", "Why, for the record.", "TEXT")] = "",
    channels: Unused = None,
    as_json: JsonFlag = False,
    console: Console,
) -> int:
    """Close a task for good."""
    from manyeyes.pipeline import control

    with _naming_failures():
        return _finish(console, as_json, control.reject(task_id, reason, console))


@app.command()
@command
def run(
    *,
    task_id: Annotated[str | None, typer.Argument(metavar="ID", help="Only this task.", show_default=False)] = None,
    task_flags: TaskFlags,
    who: PanelFlags,
    privacy: PrivacyFlags,
    as_json: JsonFlag = False,
    console: Console,
) -> int:
    """Run every task that is eligible, each from its last finished phase."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.pipeline import starting

    with _naming_failures():
        work = starting.run_queue(task_id, task_flags.options(who, privacy), console)
        return _finish(console, as_json, *run_interruptible(work))


@app.command()
@command
def retry(
    *,
    task_id: TaskId,
    task_flags: TaskFlags,
    who: PanelFlags,
    privacy: PrivacyFlags,
    as_json: JsonFlag = False,
    console: Console,
) -> int:
    """Run a failed task again, from the phase that failed."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.pipeline import starting

    with _naming_failures():
        work = starting.retry(task_id, task_flags.options(who, privacy), console)
        return _finish(console, as_json, *run_interruptible(work))


@app.command()
@command
def apply(*, task_id: TaskId, channels: Unused = None, as_json: JsonFlag = False, console: Console) -> int:
    """Apply an approved patch to your files, or change nothing and say why."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.pipeline import applying

    with _naming_failures():
        return _finish(console, as_json, run_interruptible(applying.apply(task_id, console)))


@app.command()
@command
def enqueue(
    *,
    task_type: Annotated[str, typer.Argument(metavar="TYPE", help="Such as refactor, code_review or research.")],
    text: Annotated[str, typer.Argument(metavar="TEXT", help="What to do.")],
    model: Annotated[str, flag("--model", "The channel, or the vendor, that does it.", "CHANNEL")] = "",
    parent: Annotated[str | None, flag("--parent", "It is an automatic follow-up of this task.", "ID")] = None,
    task_flags: TaskFlags,
    who: PanelFlags,
    privacy: PrivacyFlags,
    as_json: JsonFlag = False,
    console: Console,
) -> int:
    """Queue one task for `run`."""
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.pipeline import starting

    with _naming_failures():
        work = starting.enqueue(task_type, text, model, parent, task_flags.options(who, privacy), console)
        return _finish(console, as_json, *run_interruptible(work))


@app.command()
@command
def status(*, channels: Unused = None, as_json: JsonFlag = False, console: Console) -> int:
    """Print the queue and the latest events, as JSON."""
    from manyeyes.channels.settings import load_settings
    from manyeyes.pipeline import control
    from manyeyes.pipeline.tasks.config import load_config

    with _naming_failures():
        return _finish(console, True, control.status(load_config(load_settings(), channels, os.environ), console))


@app.command()
@command
def stop(*, channels: Unused = None, as_json: JsonFlag = False, console: Console) -> int:
    """End running calls, and dispatch nothing until `resume`."""
    from manyeyes.pipeline import control

    with _naming_failures():
        return _finish(console, as_json, control.stop(console))


@app.command()
@command
def resume(*, channels: Unused = None, as_json: JsonFlag = False, console: Console) -> int:
    """Undo `stop`."""
    from manyeyes.pipeline import control

    with _naming_failures():
        return _finish(console, as_json, control.resume(console))


def _finish(console: Console, as_json: bool, document: Json, code: Exit = Exit.DONE) -> int:
    if as_json:
        console.print_json(document)
    return code


@contextlib.contextmanager
def _naming_failures() -> Iterator[None]:
    try:
        what, fix = "the pipeline's files cannot be used", "Check the file that is named."
        with stop_on_disk_error(what, fix, Exit.REFUSED, name_file=True):
            yield
    except KeyboardInterrupt:
        problem = Problem(
            "cancelled", "interrupted", fix="`manyeyes pipeline run` goes on from the last finished phase."
        )
        raise StopError(Exit.INTERRUPTED, problem) from None
