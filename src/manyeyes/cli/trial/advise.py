"""trial advise: what to try. A model answers only if config.yaml names a judge."""

import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from manyeyes.cli import flags
from manyeyes.cli.command import command
from manyeyes.cli.flags import flag
from manyeyes.cli.trial.shared import with_engine
from manyeyes.core.problems import Exit
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from msgspec import Struct

    from manyeyes.engine.engine import Engine
    from manyeyes.engine.runtime import Runtime
    from manyeyes.trials.judge.calls import Judge
    from manyeyes.trials.store import TrialStore

Advice = TypeVar("Advice", bound="Struct")
app = typer.Typer(help="Get advice on what to try. It never changes a verdict.")


@dataclass
class AdviceFlags:
    channels: flags.Unused = None
    max_cost: flags.MaxCost = None
    dry_run: flags.DryRun = False
    as_json: flags.JsonFlag = False


def _get_advice(console: Console, given: AdviceFlags, advise: Callable[["Judge"], Awaitable[Advice]]) -> Advice:
    """Also prints the advice as JSON, if --json asks for that."""
    from manyeyes.trials.judge.calls import Judge

    async def work(store: "TrialStore", runtime: "Runtime", engine: "Engine") -> Advice:
        judge = Judge(store, runtime, engine, given.dry_run)
        advice = await advise(judge)
        if given.as_json:
            console.print_json(judge.report(advice))
        return advice

    return with_engine(console, given.channels, given.max_cost, work)


@app.command()
@command
def scope(
    *,
    candidate: Annotated[str, flag("--candidate", "A folder of .manyeyes/trials/candidate/.", "NAME")],
    given: AdviceFlags,
    console: Console,
) -> None:
    """Whether a candidate reaches the tasks that it is about."""
    from manyeyes.trials.judge.scope import advise_scope, show_scope

    advice = _get_advice(console, given, partial(advise_scope, name=candidate))
    show_scope(advice, candidate, console)


@app.command()
@command
def remind(
    *,
    hook: Annotated[bool, flag("--hook", "Run as Claude Code's SessionEnd hook.", hidden=True)] = False,
    given: AdviceFlags,
    console: Console,
) -> int:
    """Whether the last session is worth a harvest."""
    from manyeyes.drivers.tree import CHILD_MARK

    if hook and os.environ.get(CHILD_MARK):  # the session is one of our own rollouts or reviews
        return Exit.DONE

    from manyeyes.trials.judge.remind import REMINDER, ReminderAdvice, advise_reminder, ending_session, last_session

    async def on_last_session(judge: "Judge") -> ReminderAdvice:
        return await advise_reminder(judge, last_session(judge.store))

    async def on_ending_session(judge: "Judge") -> ReminderAdvice:
        session = ending_session(judge.store, sys.stdin.buffer.read())
        return await advise_reminder(judge, session)

    if not hook:
        advice = _get_advice(console, given, on_last_session)
        console.say(REMINDER if advice.remind else "Nothing seems worth a harvest.")
        return Exit.DONE

    # At a session's end, Claude Code shows only the stderr of a hook that fails.
    console = Console(console.redactor, sys.stderr)
    advice = _get_advice(console, given, on_ending_session)
    if advice.remind:
        console.say(REMINDER)
        return Exit.FAILED
    return Exit.DONE


@app.command()
@command
def themes(*, given: AdviceFlags, console: Console) -> None:
    """Count the corrections by area."""
    from manyeyes.trials.judge.themes import advise_themes, show_themes

    advice = _get_advice(console, given, advise_themes)
    show_themes(advice, console)


@app.command()
@command
def layer(
    *,
    theme: Annotated[str, typer.Argument(help="What the agent keeps getting wrong.")],
    tasks: Annotated[list[str] | None, flag("--tasks", "The tasks that show it.", "ID...")] = None,
    given: AdviceFlags,
    console: Console,
) -> int:
    """Whether a theme calls for a skill or a rule. Exit 3 if the judge is unsure."""
    from manyeyes.trials.judge.layer import LayerAdvice, advise_layer, named_tasks, show_layer

    async def advise(judge: "Judge") -> LayerAdvice:
        examples = named_tasks(judge.store, tasks or ())
        return await advise_layer(judge, theme, examples)

    advice = _get_advice(console, given, advise)
    show_layer(advice, console)
    if advice.layer is None:
        return Exit.REFUSED
    return Exit.DONE


@app.command()
@command
def order(*, given: AdviceFlags, console: Console) -> None:
    """Which items a prune should measure first."""
    from manyeyes.trials.items.harness import items_of, read_harness
    from manyeyes.trials.judge.order import OrderAdvice, advise_order, show_order

    async def advise(judge: "Judge") -> OrderAdvice:
        live_items = items_of(read_harness(judge.store))
        return await advise_order(judge, live_items)

    advice = _get_advice(console, given, advise)
    show_order(advice, console)
