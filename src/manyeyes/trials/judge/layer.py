"""`advise layer`: whether a theme calls for a skill or a rule."""

from collections.abc import Sequence

import msgspec

from manyeyes.core.wording import columns
from manyeyes.record.console import Console
from manyeyes.trials.items.lint import base_tree
from manyeyes.trials.judge.areas import shared_folder, without_tests
from manyeyes.trials.judge.calls import Judge, task_as_material
from manyeyes.trials.judge.question import JudgeQuestion
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import TrialTask, load_tasks, resolve_ids

SURE = 0.7  # the least confidence at which the judge's choice counts
CHOICES = {
    "always": "an always-on skill, for a moment in the work",
    "gated": "a skill with paths, for a procedure in which files get created",
    "rule": "a rule with paths, for a short constraint on files that get edited",
    "direct": "no trial: change a general fact, a permission, a hook or a tool directly",
}


class _LayerAnswer(msgspec.Struct, frozen=True):
    layer: str
    confidence: float


class LayerAdvice(msgspec.Struct, frozen=True):
    judged: bool
    layer: str | None  # one of CHOICES, or None if the judge is unsure
    confidence: float | None = None


def named_tasks(store: TrialStore, words: Sequence[str]) -> list[TrialTask]:
    by_id = {task.id: task for task in load_tasks(store)}
    ids = resolve_ids(words, list(by_id))
    return [by_id[task_id] for task_id in ids]


async def advise_layer(judge: Judge, theme: str, tasks: Sequence[TrialTask]) -> LayerAdvice:
    material = f"Theme: {theme}"
    for task in tasks:
        material += f"\n\n{task_as_material(task)}"
    answers = await judge.ask(_question(), [material], _LayerAnswer)
    if answers is None:
        layer = await _layer_from_patches(judge.store, tasks)
        return LayerAdvice(judged=False, layer=layer)

    answer = answers[0]
    if answer.confidence < SURE:
        return LayerAdvice(judged=True, layer=None, confidence=answer.confidence)
    return LayerAdvice(judged=True, layer=answer.layer, confidence=answer.confidence)


def show_layer(advice: LayerAdvice, console: Console) -> None:
    if advice.layer:
        console.say(f"{advice.layer}: {CHOICES[advice.layer]}")
    else:
        console.say("No answer: the judge is unsure.")

    is_settled = advice.judged and advice.layer
    if not is_settled:
        table = columns(list(CHOICES.items()))
        console.say("\n".join(["The choices:", *table]))


def _question() -> JudgeQuestion:
    text = "Where does an instruction on this theme belong?"
    for layer, meaning in CHOICES.items():
        text += f"\n{layer}: {meaning}"
    return JudgeQuestion("layer", text, {"layer": list(CHOICES), "confidence": 1})


async def _layer_from_patches(store: TrialStore, tasks: Sequence[TrialTask]) -> str:
    if not shared_folder(tasks):
        return "always"

    creating = 0
    for task in tasks:
        existing = await base_tree(store, task.base_sha)
        created = set(without_tests(task.patched)).difference(existing)
        if created:
            creating += 1
    if creating >= len(tasks) / 2:
        return "gated"
    return "rule"
