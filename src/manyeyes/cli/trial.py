"""trial: making tasks and measuring. The commands that judge and act are in trial_verdicts.py and trial_cycle.py."""

import re
import sys
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from manyeyes.cli import flags
from manyeyes.cli.flags import Who, command, flag, one_of
from manyeyes.core.problems import Exit, bad_input
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.trials.design import Request
    from manyeyes.trials.store import TrialStore

T = TypeVar("T")
DETACH_WAIT = 60  # seconds
app = typer.Typer(help="Measure whether a skill or a rule makes your coding agent better.")

Parallel = Annotated[str, flag("--parallel", "Jobs at once: auto, or 1 to 64.", "auto|N")]
MaxRollouts = Annotated[int | None, flag("--max-rollouts", "The most rollouts in a sweep (60).", "N", min=1)]


def in_store(console: Console, work: Callable[["TrialStore"], Awaitable[T]], *, must_exist: bool = True) -> T:
    from manyeyes.core.problems import Problem, StopError
    from manyeyes.drivers.signals import run_interruptible
    from manyeyes.engine.context import hold_keys
    from manyeyes.trials.store import open_store

    async def opened() -> T:
        return await work(await open_store(console, must_exist=must_exist))

    hold_keys(console)
    try:
        return run_interruptible(opened())
    except OSError as error:
        raise StopError(Exit.USAGE, Problem("disk", str(error), fix="Check that file and its folder.")) from None


def workers(text: str) -> int | None:
    from manyeyes.core.fields import FieldError
    from manyeyes.trials.config import workers_field

    try:
        return workers_field(text)
    except FieldError as error:
        raise bad_input(f"--parallel {error}") from None


@app.command(rich_help_panel="Tasks")
@command
def harvest(
    *,
    prompt: Annotated[str, flag("--prompt", "The request as it was made, without hindsight.", "TEXT")],
    check: Annotated[str, flag("--check", "Exits 0 once the task is solved.", "COMMAND")],
    commit: Annotated[str | None, flag("--commit", "The fix's commit or range; else what is on disk.", "REV")] = None,
    base: Annotated[str | None, flag("--base", "The broken commit, if not the one just below.", "REV")] = None,
    title: Annotated[str, flag("--title", "A short name.", "TEXT")] = "",
    precondition: Annotated[str, flag("--precondition", "Exits 0 if needed services are up.", "COMMAND")] = "",
    notes: Annotated[str, flag("--notes", "For notes.md.", "TEXT")] = "",
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Turn a real fix into a task."""
    from manyeyes.trials.harvest import Fix, harvest

    fix = Fix(prompt, check, commit, base, title, precondition, notes)
    made = in_store(console, lambda store: harvest(store, fix, console))
    if as_json:
        console.print_json(made)
    return Exit.DONE if made["verdict"] == "OK" else Exit.REFUSED


@app.command(rich_help_panel="Tasks")
@command
def lesson(
    *,
    text: Annotated[str, typer.Argument(help="What the agent did, and what was wanted.")],
    task: Annotated[str | None, flag("--task", "The task that it belongs to.", "ID")] = None,
    wanted: Annotated[str, flag("--wanted", "What was wanted, if TEXT does not say.", "TEXT")] = "",
    channels: flags.Unused = None,
    console: Console,
) -> None:
    """Note one correction that you had to make."""
    from manyeyes.trials.harvest import add_lesson

    async def note(store: "TrialStore") -> None:
        add_lesson(store, text, task, wanted, console)

    in_store(console, note)


@app.command(rich_help_panel="Tasks")
@command
def preflight(
    *, parallel: Parallel = "auto", channels: flags.Unused = None, as_json: flags.JsonFlag = False, console: Console
) -> int:
    """Prove that each task fails before its fix and passes after it. Calls no model."""
    from manyeyes.trials.preflight import preflight

    proofs, code = in_store(console, lambda store: preflight(store, console, workers(parallel)))
    if as_json:
        console.print_json({"schema": 1, "tasks": [proof._asdict() for proof in proofs]})
    return code


@app.command(rich_help_panel="Measuring")
@command
def sweep(
    *,
    phase: Annotated[
        str, flag("--phase", "screen, confirm or recheck.", "PHASE", callback=one_of("screen", "confirm", "recheck"))
    ],
    candidate: Annotated[str | None, flag("--candidate", "A folder of .manyeyes/trials/candidate/.", "NAME")] = None,
    replaces: Annotated[list[str] | None, flag("--replace", "A live item that the change removes.", "NAME")] = None,
    tasks: Annotated[list[str] | None, flag("--tasks", "Only these.", "ID...")] = None,
    theme_tasks: Annotated[list[str] | None, flag("--theme-tasks", "Those that it should help.", "ID...")] = None,
    parallel: Parallel = "auto",
    max_rollouts: MaxRollouts = None,
    shard: Annotated[str, flag("--shard", "Run one share, as a job of a CI matrix.", "I/N")] = "1/1",
    detach: Annotated[bool, flag("--detach", "Go on after the terminal closes.")] = False,
    who: Who,
    dry_run: flags.DryRun = False,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Run the agent on the tasks, with and without a change."""
    from manyeyes.trials.design import Request

    if not candidate and not replaces:
        raise bad_input("give --candidate NAME, or --replace NAME alone to measure a removal")
    share = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", shard)
    if not share or not 1 <= int(share[1]) <= int(share[2]):
        raise bad_input(f"--shard {shard} is not I/N, with I from 1 to N")
    request = Request(
        phase, candidate, replaces or (), tasks or (), theme_tasks or (), who.selection(), who.max_cost, max_rollouts
    )
    request = replace(
        request, parallel=workers(parallel), shard=(int(share[1]), int(share[2])), dry_run=dry_run or detach
    )
    return in_store(
        console, lambda store: _sweep(store, request, who, console, detach=detach and not dry_run, as_json=as_json)
    )


async def _sweep(
    store: "TrialStore", request: "Request", who: Who, console: Console, *, detach: bool, as_json: bool
) -> int:
    from manyeyes.engine.context import load_context
    from manyeyes.trials.sweep import run_sweep

    swept = await run_sweep(store, load_context(who.channels, console), request)
    if detach:
        await _detach(store, console)
        swept = swept._replace(status="detached")
    elif request.dry_run:
        console.say("Dry run: every check passed, and nothing was spent.", "bold")
    else:
        then = "manyeyes trial score" if swept.status == "done" else "the same command goes on from here"
        console.say(f"Sweep {swept.status}: {swept.rollouts} rollouts, ${swept.spent_usd:.2f}. Next: {then}", "bold")
    if as_json:
        console.print_json({"schema": 1, **swept._asdict(), "file": swept.file and str(swept.file)})
    return Exit.INCONCLUSIVE if swept.status in ("incomplete", "truncated") else Exit.DONE


async def _detach(store: "TrialStore", console: Console) -> None:
    """Returns once the sweep is under way, so that `score` finds it."""
    import asyncio

    from manyeyes.core.launcher import module_launcher
    from manyeyes.core.problems import Problem, StopError
    from manyeyes.drivers.detach import start_detached
    from manyeyes.trials.sweep import BEGUN

    log = store.path("results", "sweep.log")
    log.parent.mkdir(exist_ok=True)
    log.write_bytes(b"")
    words = (word for word in sys.argv[1:] if word != "--detach")
    pid = start_detached([*module_launcher(), *words], log)
    for _ in range(DETACH_WAIT * 10):
        if BEGUN in (told := log.read_text("utf-8", "replace")):
            break
        if found := re.search("REFUSED: .*", told):
            raise StopError(Exit.REFUSED, Problem("bad_input", found[0], fix=f"See {log}."))
        await asyncio.sleep(0.1)
    console.say(f"Running as process {pid}; its log is {log}. `manyeyes trial score` shows how far it is.")
