"""A correction that the user had to make becomes a line of lessons.md."""

import time

from manyeyes.core.problems import bad_input
from manyeyes.record.console import Console
from manyeyes.trials.store import STORE, TrialStore
from manyeyes.trials.tasks.task import resolve_ids, task_folders


def add_lesson(store: TrialStore, text: str, task: str | None, wanted: str, console: Console) -> None:
    """Repeats are kept, because they are what gets counted."""
    words = " ".join(console.redactor.deliverable(text + (f" | wanted: {wanted}" if wanted else "")).split())
    if not words:
        raise bad_input("the lesson is empty")
    ids = resolve_ids([task], [folder.name for folder in task_folders(store)]) if task else ["no task"]
    path = store.path("lessons.md")
    ends_open = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
    with path.open("a", encoding="utf-8") as lessons:
        lessons.write("\n" * ends_open + f"- {time.strftime('%Y-%m-%d')} | {' '.join(ids)} | {words}\n")
    console.say(f"Noted in {STORE}/lessons.md")
