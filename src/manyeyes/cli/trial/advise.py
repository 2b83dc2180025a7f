"""trial advise: what to try. A model answers only if config.yaml names a judge."""

import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from manyeyes.cli import flags
from manyeyes.cli.command import command
from manyeyes.cli.flags import flag
from manyeyes.cli.trial.shared import in_store, with_engine
from manyeyes.core.problems import Exit
from manyeyes.core.wording import columns, count, shorten, some_of
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.engine.context import Context
    from manyeyes.engine.engine import Engine
    from manyeyes.trials.judge.calls import Judge
    from manyeyes.trials.judge.questions import ReminderAdvice
    from manyeyes.trials.store import TrialStore

T = TypeVar("T")
app = typer.Typer(help="Get advice on what to try. It never changes a verdict.")
REMINDER = "manyeyes: if this session fixed something, keep it as a task: resume the session and run /harvest."


@dataclass
class AdviceFlags:
    channels: flags.Unused = None
    max_cost: flags.MaxCost = None
    dry_run: flags.DryRun = False
    as_json: flags.JsonFlag = False

    def advise(self, console: Console, work: Callable[["Judge"], Awaitable[T]]) -> T:
        from manyeyes.trials.judge.calls import Judge

        async def run(store: "TrialStore", context: "Context", engine: "Engine") -> T:
            judge = Judge(store, context, engine, self.dry_run)
            advice = await work(judge)
            if self.as_json:
                problems = [problem.as_json() for problem in judge.problems]
                console.print_json(
                    {"schema": 1, **_plain(advice), "spent_usd": engine.ledger.spent.usd, "problems": problems}
                )
            return advice

        return in_store(console, with_engine(console, self.channels, self.max_cost, run))


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_plain, value))
    return {name: _plain(each) for name, each in value._asdict().items()} if hasattr(value, "_asdict") else value


@app.command()
@command
def scope(
    *,
    candidate: Annotated[str, flag("--candidate", "A folder of .manyeyes/trials/candidate/.", "NAME")],
    asking: AdviceFlags,
    console: Console,
) -> None:
    """Whether a candidate reaches the tasks that it is about."""
    from manyeyes.trials.items.harness import read_candidate
    from manyeyes.trials.judge.questions import scope

    found = asking.advise(console, lambda judge: scope(judge, read_candidate(judge.store, candidate)))
    console.say(f"{candidate} reaches {len(found.reached)} of {count(found.tasks, 'task')}.")
    for label, ids in (("On its subject", found.concerned), ("Likely to pick it", found.picked)):
        if ids is not None:
            console.say(f"  {label}: {some_of(ids, 20) or 'none'}")
    if found.too_wide:
        console.say("Warning: most of the tasks that it reaches are about something else. Narrow its paths.", "yellow")


@app.command()
@command
def remind(
    *,
    hook: Annotated[bool, flag("--hook", "Run as Claude Code's SessionEnd hook.", hidden=True)] = False,
    asking: AdviceFlags,
    console: Console,
) -> int:
    """Whether the last session is worth a harvest."""
    from manyeyes.drivers.tree import CHILD_MARK

    if hook and os.environ.get(CHILD_MARK):
        return Exit.DONE
    if hook:
        console = Console(console.redactor, sys.stderr)
    found = asking.advise(console, lambda judge: _remind(judge, hook=hook))
    if found.remind or not hook:
        console.say(REMINDER if found.remind else "Nothing seems worth a harvest.")
    # At a session's end, Claude Code shows only the stderr of a hook that fails.
    return Exit.FAILED if hook and found.remind else Exit.DONE


async def _remind(judge: "Judge", *, hook: bool) -> "ReminderAdvice":
    from manyeyes.core.lookup import parse_json, text_at
    from manyeyes.trials.judge.questions import ReminderAdvice, remind
    from manyeyes.trials.sessions.transcripts import events_in, read_events

    if hook:
        path = Path(text_at(parse_json(sys.stdin.buffer.read().decode("utf-8", "replace")), "transcript_path"))
        events = list(events_in(path, judge.store.top, set())) if path.is_file() else []
    else:
        events = read_events(judge.store, judge.store.config.transcript_days)
        events = [event for event in events if event.session == events[-1].session]
    if any((event.kind, event.text) == ("skill", "harvest") for event in events):
        return ReminderAdvice(judged=False, remind=False)
    return await remind(judge, [event.text for event in events if event.kind == "turn"])


@app.command()
@command
def themes(*, asking: AdviceFlags, console: Console) -> None:
    """Count the corrections by area."""
    from manyeyes.trials.judge.questions import themes

    found = asking.advise(console, themes).themes
    rows = [
        (t.area, str(len(t.lessons)), str(t.chunks), some_of(t.tasks), shorten("".join(t.lessons[-1:]), 60))
        for t in found
    ]
    table = columns([("area", "lessons", "chunks", "tasks", "last lesson"), *rows])
    console.show("\n".join(table) if rows else "No corrections yet: `manyeyes trial lesson` notes one.")


@app.command()
@command
def layer(
    *,
    theme: Annotated[str, typer.Argument(help="What the agent keeps getting wrong.")],
    tasks: Annotated[list[str] | None, flag("--tasks", "The tasks that show it.", "ID...")] = None,
    asking: AdviceFlags,
    console: Console,
) -> int:
    """Whether a theme calls for a skill or a rule. Exit 3 if the judge is unsure."""
    from manyeyes.trials.judge.questions import LAYERS, LayerAdvice, layer
    from manyeyes.trials.tasks.task import load_tasks, resolve_ids

    async def work(judge: "Judge") -> LayerAdvice:
        known = {task.id: task for task in load_tasks(judge.store)}
        return await layer(judge, theme, [known[name] for name in resolve_ids(tasks or (), list(known))])

    found = asking.advise(console, work)
    console.say(f"{found.layer}: {LAYERS[found.layer]}" if found.layer else "No answer: the judge is unsure.")
    if not (found.judged and found.layer):
        console.say("\n".join(["The choices:", *columns(list(LAYERS.items()))]))
    return Exit.DONE if found.layer else Exit.REFUSED


@app.command()
@command
def order(*, asking: AdviceFlags, console: Console) -> None:
    """Which items a prune should measure first."""
    from manyeyes.trials.items.harness import items_of, read_harness
    from manyeyes.trials.judge.questions import order

    found = asking.advise(console, lambda judge: order(judge, items_of(read_harness(judge.store)))).items
    rows = [(each.name, "" if each.rating is None else f"removable {each.rating:g}/4", each.hint) for each in found]
    console.say("\n".join(columns(rows)) if rows else "There are no skills or rules.")
