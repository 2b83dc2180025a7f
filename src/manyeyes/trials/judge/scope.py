"""`advise scope`: whether a candidate reaches the tasks that it is about."""

import msgspec

from manyeyes.core.wording import count, some_of
from manyeyes.record.console import Console
from manyeyes.trials.items.harness import read_candidate
from manyeyes.trials.judge.calls import Judge, task_as_material
from manyeyes.trials.judge.question import JudgeQuestion
from manyeyes.trials.sessions.usage import tasks_reached
from manyeyes.trials.tasks.task import load_tasks

LIKELY = 0.5
LOW_SHARE = 0.35  # a candidate is too wide if fewer of the tasks that it reaches are on its subject
_MOST_NAMED_TASKS = 20

_ON_A_RULE = JudgeQuestion(
    "scope",
    "You get an instruction for a coding agent, and a task. `concerns`: how likely is the task on its subject?",
    {"concerns": 1},
)
_ON_A_SKILL = JudgeQuestion(
    "scope",
    _ON_A_RULE.text + " `picked`: how likely would the agent, seeing only its description, load it for this task?",
    {"concerns": 1, "picked": 1},
)


class _ScopeAnswer(msgspec.Struct, frozen=True):
    concerns: float
    picked: float = 0


class ScopeAdvice(msgspec.Struct, frozen=True):
    judged: bool
    tasks: int  # in the store
    reached: list[str]
    concerned: list[str] | None = None
    picked: list[str] | None = None  # a guess, for a skill
    too_wide: bool = False


async def advise_scope(judge: Judge, name: str) -> ScopeAdvice:
    candidate = read_candidate(judge.store, name)
    tasks = load_tasks(judge.store)
    reached = []
    materials = []
    for task in tasks_reached(candidate, tasks):
        reached.append(task.id)
        materials.append(f"Instruction:\n{candidate.text}\n\n{task_as_material(task)}")

    is_skill = candidate.kind == "skill"
    question = _ON_A_SKILL if is_skill else _ON_A_RULE
    answers = await judge.ask(question, materials, _ScopeAnswer)
    if answers is None:
        return ScopeAdvice(judged=False, tasks=len(tasks), reached=reached)

    concerned = []
    picked = []
    for task_id, answer in zip(reached, answers, strict=True):
        if answer.concerns >= LIKELY:
            concerned.append(task_id)
        if answer.picked >= LIKELY:
            picked.append(task_id)
    share = len(concerned) / len(reached)
    return ScopeAdvice(
        judged=True,
        tasks=len(tasks),
        reached=reached,
        concerned=concerned,
        picked=picked if is_skill else None,
        too_wide=share < LOW_SHARE,
    )


def show_scope(advice: ScopeAdvice, name: str, console: Console) -> None:
    console.say(f"{name} reaches {len(advice.reached)} of {count(advice.tasks, 'task')}.")
    if advice.concerned is not None:
        console.say(f"  On its subject: {_listed(advice.concerned)}")
    if advice.picked is not None:
        console.say(f"  Likely to pick it: {_listed(advice.picked)}")
    if advice.too_wide:
        console.say("Warning: most of the tasks that it reaches are about something else. Narrow its paths.", "yellow")


def _listed(tasks: list[str]) -> str:
    return some_of(tasks, _MOST_NAMED_TASKS) or "none"
