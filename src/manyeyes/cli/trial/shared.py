"""What the trial commands share."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

from manyeyes.cli.flags import flag
from manyeyes.core.problems import Exit, bad_input
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.engine.context import Context
    from manyeyes.engine.engine import Engine
    from manyeyes.trials.store import TrialStore

T = TypeVar("T")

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


def with_engine(
    console: Console,
    channels: Path | None,
    max_cost: float | None,
    work: Callable[["TrialStore", "Context", "Engine"], Awaitable[T]],
) -> Callable[["TrialStore"], Awaitable[T]]:
    """For a command that may call a model: all of its calls share this one engine."""
    from manyeyes.engine.context import load_context
    from manyeyes.engine.engine import open_engine

    async def opened(store: "TrialStore") -> T:
        context = load_context(channels, console)
        async with open_engine(context, max_cost) as engine:
            return await work(store, context, engine)

    return opened


def workers(text: str) -> int | None:
    from manyeyes.core.fields import FieldError
    from manyeyes.trials.config import read_workers

    try:
        return read_workers(text)
    except FieldError as error:
        raise bad_input(f"--parallel {error}") from None
