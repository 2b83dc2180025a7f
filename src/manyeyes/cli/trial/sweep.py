"""trial sweep."""

import re
import sys
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from manyeyes.cli import flags
from manyeyes.cli.flag_groups import PanelFlags
from manyeyes.cli.flags import flag, one_of
from manyeyes.cli.trial.shared import MaxRollouts, Parallel, in_store, with_engine, workers
from manyeyes.core.problems import Exit, bad_input
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.trials.store import TrialStore
    from manyeyes.trials.sweep.design import SweepOptions

DETACH_WAIT = 60  # seconds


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
    who: PanelFlags,
    dry_run: flags.DryRun = False,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Run the agent on the tasks, with and without a change."""
    from manyeyes.trials.sweep.design import SweepOptions

    if not candidate and not replaces:
        raise bad_input("give --candidate NAME, or --replace NAME alone to measure a removal")
    share = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", shard)
    if not share or not 1 <= int(share[1]) <= int(share[2]):
        raise bad_input(f"--shard {shard} is not I/N, with I from 1 to N")
    request = SweepOptions(
        phase, candidate, replaces or (), tasks or (), theme_tasks or (), who.selection(), max_rollouts
    )
    request = replace(
        request, parallel=workers(parallel), shard=(int(share[1]), int(share[2])), dry_run=dry_run or detach
    )
    return in_store(
        console, lambda store: _sweep(store, request, who, console, detach=detach and not dry_run, as_json=as_json)
    )


async def _sweep(
    store: "TrialStore", request: "SweepOptions", who: PanelFlags, console: Console, *, detach: bool, as_json: bool
) -> int:
    from manyeyes.trials.sweep.run import run_sweep

    swept = await with_engine(console, who.channels, who.max_cost, partial(run_sweep, request=request))(store)
    if detach:
        await _detach(store, console)
        swept = swept._replace(status="detached")
    elif request.dry_run:
        console.say("Dry run: every check passed, and nothing was spent.", "bold")
    else:
        then = "manyeyes trial score" if swept.status == "done" else "the same command goes on from here"
        cost = "cost unknown" if swept.spent_usd is None else f"${swept.spent_usd:.2f}"
        console.say(f"Sweep {swept.status}: {swept.rollouts} rollouts, {cost}. Next: {then}", "bold")
    if as_json:
        console.print_json({"schema": 1, **swept._asdict(), "file": swept.file and str(swept.file)})
    return Exit.INCONCLUSIVE if swept.status in ("incomplete", "truncated") else Exit.DONE


async def _detach(store: "TrialStore", console: Console) -> None:
    """Returns once the sweep is under way, so that `score` finds it."""
    import asyncio

    from manyeyes.core.launcher import module_launcher
    from manyeyes.core.problems import Problem, StopError
    from manyeyes.drivers.detach import start_detached
    from manyeyes.trials.sweep.run import BEGUN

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
