"""A panel model writes the candidate. It sees lessons, titles, paths and the user's turns, but no patch."""

from dataclasses import replace
from typing import NamedTuple

from manyeyes.channels.plan import Seat, make_plan
from manyeyes.channels.selection import Selection
from manyeyes.core.channel import Channel
from manyeyes.core.fence import fenced
from manyeyes.core.files import write_whole
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import shorten, some_of
from manyeyes.documents.presets import read_preset
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.engine.task import Expect, Task
from manyeyes.privacy.gate import numbered
from manyeyes.trials import journal
from manyeyes.trials.cycle.drafts import Draft, body_of, read_draft
from manyeyes.trials.cycle.themes import Theme
from manyeyes.trials.decisions.graveyard import graves
from manyeyes.trials.decisions.outcomes import LAYERS
from manyeyes.trials.decisions.standing import candidate_names
from manyeyes.trials.items.harness import items_of, read_harness
from manyeyes.trials.items.item import describe
from manyeyes.trials.store import STORE, TrialStore, refused

NO_THEME = "NO-THEME"
MOST_LINES, LONGEST_LINE = 40, 500  # of each section of the prompt


class DraftSubject(NamedTuple):
    theme: Theme
    layer: str
    globs: list[str]
    turns: list[str]  # of the user, from recent transcripts


class DraftResult(NamedTuple):
    draft: Draft | None
    why_not: str = ""


def choose_drafter(context: Context, selection: Selection, name: str, agent: Channel) -> Channel:
    """A command that was written to edit may be unable to answer, so it comes last."""
    selection = replace(selection, only=(name,), route="") if name else selection
    plan = make_plan(
        context.registry, replace(selection, no_fallback=True).with_settings(context.settings), context.machine
    )
    if not plan.seats:
        why = some_of([problem.detail for problem in plan.problems]) or "none is usable"
        raise refused(f"no channel can draft the candidate: {why}", "Name one with --drafter.", "no_channel")
    return min((seat.channel for seat in plan.seats), key=lambda c: bool(c.command) and c.name == agent.name)


def drafting_task(store: TrialStore, context: Context, brief: DraftSubject) -> Task:
    """Raises StopError for what the gate forbids."""
    gate, theme = context.gate(), brief.theme
    live = [(item.name, describe(item)) for item in items_of(read_harness(store))]
    tried = [entry for entry in journal.entries(store) if entry.name]
    sections = {
        "Lessons": theme.lessons,
        "Tasks of this theme": [f"{task.title} (the fix touched {some_of(task.patched, 8)})" for task in theme.tasks],
        "Live items": [f"{name}: {facts.description} [{', '.join(facts.globs)}]" for name, facts in live],
        "Journal": [f"{each.decision} {each.name}, on {each.facts.get('theme', 'no theme')}" for each in tried],
        "Graveyard": [f"{g.name}: {g.reason} It said: {g.item(g.name).text}" for g in graves(store)],
        "What the user typed lately": [gate.hide_secrets(turn) for turn in brief.turns],
    }
    blocks = [f"Theme: {theme.title}\nLayer: {LAYERS[brief.layer]}\nGlobs: {', '.join(brief.globs) or 'none'}"]
    for title, lines in sections.items():
        whole = [gate.without_secrets(line) for line in lines[-MOST_LINES:]]
        gate.check([("\n".join(whole), numbered(title.lower()))])  # before a secret can be cut in two
        blocks += ["\n- ".join([f"# {title}", *(shorten(line, LONGEST_LINE) for line in whole)])] if whole else []
    material = fenced("\n\n".join(blocks))
    system = read_preset("trials/draft")
    user = f"Here is the record of one repository.\n\n{material}\n\nThat is all. Write the file as instructed."
    return Task(gate.clear(system, user), Expect("prose", marker="optional"))


async def draft_candidate(
    store: TrialStore, engine: Engine, drafter: Channel, task: Task, brief: DraftSubject
) -> DraftResult:
    """Raises StopError if the drafter fails, which is not the same as having nothing to try."""
    outcome = (await engine.ask(Seat(drafter), task)).outcome
    if outcome.problem:
        raise StopError(Exit.INCONCLUSIVE, outcome.problem)
    answer = engine.console.redactor.deliverable(outcome.text)
    known = [*items_of(read_harness(store)), *(grave.item(grave.name) for grave in graves(store))]
    taken = {*candidate_names(store), *(name for item in known for name in (item.name, describe(item).declared_name))}
    draft = read_draft(answer, layer=brief.layer, theme=brief.theme.title, taken=taken)
    if draft is None and NO_THEME in answer:
        why = shorten(answer.partition(NO_THEME)[2].lstrip("*`:.- "), 300)
        return DraftResult(None, f"{drafter.name} found nothing that needs a trial. {why}".strip())
    if draft is None:
        store.path("results").mkdir(exist_ok=True)
        write_whole(store.path("results", "draft.md"), answer)
        detail = f"its answer holds no SKILL.md or RULE.md with front matter; it is in {STORE}/results/draft.md"
        fix = "Name another channel with --drafter, or write the candidate yourself."
        raise StopError(Exit.INCONCLUSIVE, Problem("empty", detail, drafter.name, fix))
    if same := next((item for item in known if body_of(item.text) == body_of(draft.text)), None):
        return DraftResult(None, f"The draft only repeats {same.name}.")
    return DraftResult(draft)
