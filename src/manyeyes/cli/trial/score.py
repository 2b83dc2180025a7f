"""trial score."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from manyeyes.cli import flags
from manyeyes.cli.flags import flag
from manyeyes.cli.trial.shared import in_store
from manyeyes.core.problems import Exit
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.trials.scoring.document import Score
    from manyeyes.trials.store import TrialStore

Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="FILE", help="Result files, or folders of shards; else the store's.", show_default=False),
]


def score(
    *,
    files: Files = None,
    candidate: Annotated[str | None, flag("--candidate", "Its newest sweep; else the newest of all.", "NAME")] = None,
    channels: flags.Unused = None,
    as_json: flags.JsonFlag = False,
    console: Console,
) -> int:
    """Give the verdict of a sweep, with its reasons. Calls no model, and works mid-sweep."""
    from msgspec import to_builtins

    from manyeyes.trials.results import given_files, load_sweeps
    from manyeyes.trials.scoring.explain import explain
    from manyeyes.trials.scoring.score import score_sweeps

    if files:
        scored = score_sweeps(load_sweeps(given_files(files)), candidate)
    else:
        scored = in_store(console, lambda store: _score_store(store, candidate))
    if as_json:
        console.print_json(to_builtins(scored))
    else:
        for line, style in explain(scored):
            console.say(line, style)
    return Exit.INCONCLUSIVE if scored.verdict == "RERUN" else Exit.DONE


async def _score_store(store: "TrialStore", candidate: str | None) -> "Score":
    from msgspec.structs import replace

    from manyeyes.trials.results import load_sweeps, result_files
    from manyeyes.trials.scoring.score import score_sweeps

    running = store.is_locked("sweep")  # asked first: a sweep that ends in between must not look dead
    sweeps = load_sweeps(result_files(store))
    scored = score_sweeps(sweeps, candidate)
    if scored.progress.status != "unfinished":
        return scored

    scored = replace(scored, progress=replace(scored.progress, running=running))
    if running:
        return replace(scored, reasons=["A sweep is still running.", *scored.reasons], next="Wait, and score again.")
    if any(sweep.cut_off and str(sweep.files[0]) in scored.files for sweep in sweeps):
        died = "The sweep died: nothing is running it. It can go on from where it stopped."
        return replace(scored, reasons=[died, *scored.reasons])
    return scored
