"""The journal: a permanent record, in Markdown, that is only ever added to."""

from datetime import UTC, datetime

from manyeyes.trials.store import TrialStore


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def note(store: TrialStore, text: str) -> None:
    """One dated line, for something that is not the outcome of a cycle."""
    _append(store, f"## {today()} note\n\n{' '.join(text.split())}\n")


def _append(store: TrialStore, text: str) -> None:
    path = store.path("journal.md")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", newline="\n") as file:
        file.write(f"\n{text}" if file.tell() else f"# Trial journal\n\n{text}")
