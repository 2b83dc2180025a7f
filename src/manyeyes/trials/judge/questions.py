"""Advice on what to try, from a model if config.yaml names a `judge`. Nothing that decides a verdict imports this.

    judge = Judge(store, context, engine)      # judge.problems gathers over its calls
    await scope(judge, candidate)              -> ScopeAdvice
    await remind(judge, turns)                 -> ReminderAdvice
    await themes(judge)                        -> ThemesAdvice, largest first; StopError if the count is too large
    await layer(judge, theme, tasks)           -> LayerAdvice
    await order(judge, items)                  -> OrderAdvice, most removable first

Each gives its fallback, with `judged` false, when the judge is off or fails.
"""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.core.tokens import likely_tokens
from manyeyes.trials.items.harness import Item, items_of, read_harness
from manyeyes.trials.items.item import describe
from manyeyes.trials.items.lint import base_tree
from manyeyes.trials.judge.areas import GENERAL, area_of, fixed_files, read_lessons, shared_folder
from manyeyes.trials.judge.calls import Judge, JudgeQuestion
from manyeyes.trials.sessions.transcripts import user_turns
from manyeyes.trials.sessions.usage import tasks_reached, usage_by_item
from manyeyes.trials.store import refused
from manyeyes.trials.tasks.task import TrialTask, load_tasks

LIKELY, LOW_SHARE, REMIND_ABOVE, SURE = 0.5, 0.35, 0.6, 0.7
REMINDER_SECONDS, REMINDER_TURNS = 5, 8
CHUNK, MOST_REQUESTS, MOST_TOKENS = 12_000, 2000, 12_000_000
LAYERS = {
    "always": "an always-on skill, for a moment in the work",
    "gated": "a skill with paths, for a procedure in which files get created",
    "rule": "a rule with paths, for a short constraint on files that get edited",
    "direct": "no trial: change a general fact, a permission, a hook or a tool directly",
}


class ScopeAdvice(NamedTuple):
    judged: bool
    tasks: int
    reached: list[str]
    concerned: list[str] | None = None
    picked: list[str] | None = None  # a guess, for a skill
    too_wide: bool = False


class ReminderAdvice(NamedTuple):
    judged: bool
    remind: bool
    probability: float | None = None


class AreaCount(NamedTuple):
    area: str
    lessons: list[str]
    chunks: int  # of user turns
    tasks: list[str]


class ThemesAdvice(NamedTuple):
    judged: bool
    themes: list[AreaCount]


class LayerAdvice(NamedTuple):
    judged: bool
    layer: str | None  # of LAYERS; None if the judge is unsure
    confidence: float | None = None


class RatedItem(NamedTuple):
    name: str
    rating: float | None
    hint: str


class OrderAdvice(NamedTuple):
    judged: bool
    items: list[RatedItem]


async def scope(judge: Judge, candidate: Item) -> ScopeAdvice:
    tasks = load_tasks(judge.store)
    reached = tasks_reached(candidate, tasks)
    ids, is_skill = [task.id for task in reached], candidate.kind == "skill"
    text = "You get an instruction for a coding agent, and a task. `concerns`: how likely is the task on its subject?"
    text += " `picked`: how likely would the agent, seeing only its description, load it for this task?" * is_skill
    question = JudgeQuestion("scope", text, {"concerns": 1, "picked": 1} if is_skill else {"concerns": 1})
    answers = await judge.ask(question, [f"Instruction:\n{candidate.text}\n\n{_summary(task)}" for task in reached])
    if answers is None:
        return ScopeAdvice(False, len(tasks), ids)
    likely = {key: [i for i, each in zip(ids, answers, strict=True) if each[key] >= LIKELY] for key in question.shape}
    concerned = likely["concerns"]
    return ScopeAdvice(True, len(tasks), ids, concerned, likely.get("picked"), len(concerned) / len(ids) < LOW_SHARE)


async def remind(judge: Judge, turns: Sequence[str]) -> ReminderAdvice:
    ours = (".manyeyes", ".claude", *judge.store.config.instruction_files)
    changes = await judge.store.git.text("status", "--porcelain", "--", *(f":(exclude,literal){name}" for name in ours))
    text = "You get a user's last words to a coding agent. How likely did it fix something broken, or get corrected?"
    said = [start for turn in turns[-REMINDER_TURNS:] if judge.is_on for start in _chunks(judge, [turn])[:1]]
    material = "\n\n".join([*(f"User: {turn}" for turn in said), "Changed files:", *changes.splitlines()[:50]])
    answers = await judge.ask(
        JudgeQuestion("remind", text, {"probability": 1}, REMINDER_SECONDS), [material] * bool(said)
    )
    if answers is None:
        return ReminderAdvice(False, bool(changes))
    return ReminderAdvice(True, answers[0]["probability"] > REMIND_ABOVE, answers[0]["probability"])


async def themes(judge: Judge) -> ThemesAdvice:
    store = judge.store
    items, lessons = items_of(read_harness(store)), read_lessons(store)
    areas = {task.id: area_of(task, items) for task in load_tasks(store)}
    chunks = _chunks(judge, user_turns(store, store.config.transcript_days)) if judge.is_on else []
    folders = (await store.git.text("ls-files", "-z")).split("\0")
    tops = Counter(f"{path.partition('/')[0]}/" for path in folders if "/" in path and not path.startswith("."))
    choices = [*dict.fromkeys([*areas.values(), *(top for top, _ in tops.most_common(30)), GENERAL]), "none"]
    text = "In which area did the user correct the coding agent? Say none if the material holds no correction."
    question = JudgeQuestion("themes", text, {"area": choices})
    materials = [*(f"Correction (area: {areas.get(each.task, 'unknown')}): {each.text}" for each in lessons), *chunks]
    tokens = sum(likely_tokens(question.instructions + each) for each in materials)
    if judge.is_on and (len(materials) > MOST_REQUESTS or tokens > MOST_TOKENS):
        detail = f"the count takes {len(materials):,} requests and {tokens:,} tokens"
        raise refused(f"{detail}; the limits are {MOST_REQUESTS:,} and {MOST_TOKENS:,}", "Lower `transcript_days`.")
    answers = await judge.ask(question, materials)
    given = [each["area"] for each in answers] if answers else [areas.get(each.task, GENERAL) for each in lessons]
    found = []
    for area in sorted(set(given) - {"none"}, key=lambda area: (-given.count(area), area)):
        own = [lesson for lesson, its in zip(lessons, given, strict=False) if its == area]
        tasks = [task for task in areas if areas[task] == area or any(lesson.task == task for lesson in own)]
        found.append(AreaCount(area, [lesson.text for lesson in own], given.count(area) - len(own), tasks))
    return ThemesAdvice(answers is not None, found)


async def layer(judge: Judge, theme: str, tasks: Sequence[TrialTask]) -> LayerAdvice:
    text = "Where does an instruction on this theme belong?\n" + "\n".join(f"{k}: {v}" for k, v in LAYERS.items())
    material = "\n\n".join([f"Theme: {theme}", *map(_summary, tasks)])
    if answers := await judge.ask(JudgeQuestion("layer", text, {"layer": list(LAYERS), "confidence": 1}), [material]):
        return LayerAdvice(
            True, answers[0]["layer"] if answers[0]["confidence"] >= SURE else None, answers[0]["confidence"]
        )
    if not shared_folder(tasks):
        return LayerAdvice(False, "always")
    creating = [task for task in tasks if set(fixed_files(task)) - set(await base_tree(judge.store, task.base_sha))]
    return LayerAdvice(False, "gated" if 2 * len(creating) >= len(tasks) else "rule")


async def order(judge: Judge, items: Sequence[Item]) -> OrderAdvice:
    """`items` are live ones."""
    usage, days = usage_by_item(judge.store), judge.store.config.usage_days
    items = sorted(items, key=lambda item: (usage[item.name].uses, -describe(item).always_on))
    hints = [
        f"used {usage[i.name].uses}x in {days} days, {describe(i).always_on:,} always-on characters" for i in items
    ]
    listing = "\n".join(f"{item.name}: {describe(item).description or describe(item).trigger}" for item in items)
    text = "How removable is this instruction of a coding agent? 0: vital. 4: obvious, stale, or said by another."
    materials = [f"{i.name} ({hint}):\n{i.text}\n\nAll:\n{listing}" for i, hint in zip(items, hints, strict=True)]
    answers = await judge.ask(JudgeQuestion("order", text, {"rating": 4}), materials)
    ratings = [each["rating"] for each in answers] if answers else [None] * len(items)
    rated = map(RatedItem, (item.name for item in items), ratings, hints)
    return OrderAdvice(answers is not None, sorted(rated, key=lambda each: -(each.rating or 0)))


def _summary(task: TrialTask) -> str:
    return f"Task: {task.title}\n{task.prompt}\n{task.files.get('notes.md', b'').decode('utf-8', 'replace')}"


def _chunks(judge: Judge, turns: Sequence[str]) -> list[str]:
    """Secrets go first: one that is cut in two would pass the gate."""
    gate = judge.context.gate()
    text = "\n\n".join(map(gate.hide_secrets, turns))
    return textwrap.wrap(text, CHUNK, expand_tabs=False, replace_whitespace=False, break_on_hyphens=False)
