"""What a cycle should try: the best supported theme among the lessons and the failing tasks, and its layer."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from manyeyes.core.wording import count, shorten
from manyeyes.trials import journal
from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import covers
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import TrialTask, digest, is_test_code

FAILING_RATE, LEAST_FAILING = 0.5, 2
ALIKE = 0.5  # the share of their words that two texts have in common
GENERAL = "general"
_LESSON = re.compile(r"[-*] +(?:[\d-]{10} *\| *(?P<tasks>[^|]*?) *\| *)?(?P<text>\S.*)")


class Clue(NamedTuple):
    """A lesson, or, without a text, a failing task."""

    key: str
    text: str
    tasks: tuple[TrialTask, ...]


class Theme(NamedTuple):
    title: str
    clues: list[Clue]

    @property
    def lessons(self) -> list[str]:
        return [clue.text for clue in self.clues if clue.text]

    @property
    def tasks(self) -> list[TrialTask]:
        return [task for _, task in sorted({task.id: task for clue in self.clues for task in clue.tasks}.items())]

    @property
    def summary(self) -> str:
        failing = len(self.clues) - len(self.lessons)
        return f"{self.title} ({count(len(self.lessons), 'lesson')}{f', {failing} failing' if failing else ''})"


def read_lessons(store: TrialStore, tasks: Sequence[TrialTask]) -> list[Clue]:
    path, repeats, lessons = store.path("lessons.md"), Counter[str](), []
    for line in path.read_text("utf-8-sig", "replace").splitlines() if path.exists() else ():
        if found := _LESSON.fullmatch(line := line.strip()):
            repeats[line] += 1
            named = tuple(task for task in tasks if task.id in (found["tasks"] or "").split())
            lessons.append(Clue(_key(f"{line} {repeats[line]}"), found["text"], named))
    return lessons


def open_clues(store: TrialStore, tasks: Sequence[TrialTask], rates: Mapping[str, float]) -> list[Clue]:
    """What a cycle has already answered counts no more, so that a dead idea is not tried again."""
    answered = {key for entry in journal.entries(store) for key in entry.words("evidence")}
    failing = [Clue(_key(task.version), "", (task,)) for task in tasks if rates.get(task.id, 1) < FAILING_RATE]
    return [clue for clue in (*read_lessons(store, tasks), *failing) if clue.key not in answered]


def groups(clues: Sequence[Clue], items: Sequence[Item]) -> Iterator[Theme]:
    """Lessons that repeat one another, wherever they arose, and everything by area."""
    for seed in dict.fromkeys(clue.text for clue in clues if clue.text):
        yield Theme(shorten(seed, 60), [clue for clue in clues if alike(seed, clue.text)])
    by_area = defaultdict[str, list[Clue]](list)
    for clue in clues:
        for area in _areas(clue, items):
            by_area[area].append(clue)
    yield from (Theme(*group) for group in by_area.items())


def best_theme(store: TrialStore, themes: Sequence[Theme]) -> Theme | None:
    def is_supported(theme: Theme) -> bool:
        lessons = len(theme.lessons)
        return lessons >= max(1, store.config.min_lessons) or len(theme.clues) - lessons >= LEAST_FAILING

    return max(filter(is_supported, themes), key=lambda theme: (theme.title != GENERAL, len(theme.clues)), default=None)


def layer_of(theme: Theme) -> tuple[str, list[str]]:
    """The tier, and the narrowest globs. Creating a file offers a skill, but loads no rule."""
    paths = _sources(theme.tasks)
    if not paths:
        return "always", []
    patches = b"\n".join(task.patch for task in theme.tasks).decode("utf-8", "replace")
    creates = any(f"--- /dev/null\n+++ b/{path}" in patches for path in paths)
    kinds = defaultdict[str, list[str]](list)
    for path in map(PurePosixPath, paths):
        kinds[str(path.with_name(f"*{path.suffix}")) if path.suffix else str(path)].append(str(path))
    return "gated" if creates else "rule", [
        glob if creates or len(files) > 1 else files[0] for glob, files in kinds.items()
    ]


def alike(one: str, other: str) -> bool:
    ours, theirs = (set(re.findall(r"\w{3,}", text.lower())) for text in (one, other))
    return one == other or len(ours & theirs) >= ALIKE * max(1, len(ours | theirs))


def _areas(clue: Clue, items: Sequence[Item]) -> list[str]:
    paths = _sources(clue.tasks) or re.findall(r"(?<![\w/:.])(?:[\w.-]+/)+[\w-]+\.\w+", clue.text)
    covered = [f"the files of {item.name}" for item in items if covers(item, paths)]
    folders = [f"{folder}/" if (folder := path.rpartition("/")[0]) else "the top folder" for path in paths]
    return covered or list(dict.fromkeys(folders)) or [GENERAL]


def _sources(tasks: Sequence[TrialTask]) -> list[str]:
    paths = sorted({path for task in tasks for path in task.patched})
    return [path for path in paths if not is_test_code(path)] or paths


def _key(text: str) -> str:
    return digest({"clue": text.encode("utf-8", "replace")})[:8]
