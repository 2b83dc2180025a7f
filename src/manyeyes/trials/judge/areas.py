"""Lessons and tasks by area, which needs no model."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import covers
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import TrialTask, is_test_code

GENERAL = "general"


class Lesson(NamedTuple):
    task: str  # an id, or "no task"
    text: str


def read_lessons(store: TrialStore) -> list[Lesson]:
    path = store.path("lessons.md")
    text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
    return [Lesson(*found) for found in re.findall(r"^- (?:[\d-]+ \| ([^|\n]*?) \| )?(.+)", text, re.M)]


def fixed_files(task: TrialTask) -> list[str]:
    return [path for path in task.patched if not is_test_code(path)] or task.patched


def area_of(task: TrialTask, items: Sequence[Item]) -> str:
    """The items whose globs cover its fix; without any, the folder that the fix touches most."""
    folders = Counter(posixpath.dirname(path) for path in fixed_files(task))
    folder = folders.most_common(1)[0][0] if folders else ""
    return " + ".join(item.name for item in items if covers(item, task.patched)) or (folder and f"{folder}/") or GENERAL


def shared_folder(tasks: Sequence[TrialTask]) -> str:
    folders = [posixpath.dirname(path) for task in tasks for path in fixed_files(task)]
    return posixpath.commonpath(folders) if folders else ""
