"""trial prune."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from manyeyes.cli import flags
from manyeyes.cli.command import command
from manyeyes.cli.flag_groups import PanelFlags
from manyeyes.cli.flags import flag
from manyeyes.cli.trial.shared import MaxRollouts, Parallel, in_store, with_engine, workers
from manyeyes.core.problems import Exit
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.trials.prune.prune_pass import PrunePass
    from manyeyes.trials.store import TrialStore

app = typer.Typer(help="Remove the skills and rules whose removal shows no loss.")


@app.command()
@command
def plan(
    *,
    names: Annotated[list[str] | None, typer.Argument(metavar="NAME", help="Test these.", show_default=False)] = None,
    everything: Annotated[bool, flag("--all", "Test every item.")] = False,
    swaps: Annotated[list[str] | None, flag("--swap", "Test a candidate in their place.", "NEW=OLD,OLD")] = None,
    max_rollouts: MaxRollouts = None,
    who: PanelFlags,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> None:
    """Choose what to test, and say what it will take. Runs no rollout."""
    from manyeyes.trials.prune.plan import PruneOptions, plan_pass

    wish = PruneOptions(names or (), swaps or (), everything, max_rollouts)
    _change(
        console,
        with_engine(console, who.channels, who.max_cost, partial(plan_pass, selection=who.selection(), wish=wish)),
        as_json=as_json,
    )


@app.command()
@command
def approve(
    *,
    swap: Annotated[str | None, typer.Argument(metavar="SWAP", help="A swap's candidate.", show_default=False)] = None,
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> None:
    """Approve the plan's removals, or one swap."""
    from manyeyes.trials.prune.prune_pass import approve

    async def work(store: "TrialStore") -> "PrunePass":
        return approve(store, swap)

    _change(console, work, as_json=as_json)


@app.command()
@command
def run(
    *,
    parallel: Parallel = "auto",
    who: PanelFlags,
    dry_run: flags.DryRun = False,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Measure and decide what was approved, or go on doing so."""
    from manyeyes.trials.prune.run import run_pass
    from manyeyes.trials.sweep.design import SweepOptions

    request = SweepOptions("confirm", selection=who.selection(), parallel=workers(parallel), dry_run=dry_run)
    after = _change(
        console, with_engine(console, who.channels, who.max_cost, partial(run_pass, request=request)), as_json=as_json
    )
    return Exit.INCONCLUSIVE if not dry_run and any(step.state == "approved" for step in after.steps) else Exit.DONE


@app.command()
@command
def status(*, channels: flags.Unused = None, as_json: flags.JsonFlag = False, console: Console) -> None:
    """Show the pass, and how far it has come."""
    from manyeyes.trials.prune.prune_pass import load_pass

    async def work(store: "TrialStore") -> "PrunePass | None":
        return load_pass(store)

    found = in_store(console, work)
    console.say("\n".join(found.lines()) if found else "There is no prune plan; `manyeyes trial prune plan` makes one.")
    if as_json:
        console.print_json(found.as_json() if found else {"schema": 1, "state": None, "steps": []})


@app.command()
@command
def cancel(*, channels: flags.Unused = None, as_json: flags.JsonFlag = False, console: Console) -> None:
    """Give up the pass. What it has decided stays decided."""
    from manyeyes.trials.prune.prune_pass import cancel

    async def work(store: "TrialStore") -> "PrunePass":
        return cancel(store)

    _change(console, work, as_json=as_json)


def _change(
    console: Console, change: Callable[["TrialStore"], Awaitable["PrunePass"]], *, as_json: bool
) -> "PrunePass":
    from manyeyes.trials.decisions.standing import only_cycle

    async def work(store: "TrialStore") -> "PrunePass":
        with only_cycle(store):
            return await change(store)

    after = in_store(console, work)
    console.say("\n".join(after.lines()))
    if as_json:
        console.print_json(after.as_json())
    return after
