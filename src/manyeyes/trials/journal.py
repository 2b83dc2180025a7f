"""The journal: a permanent record, in Markdown, that is only ever added to."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from manyeyes.trials.store import TrialStore, refused

_HEADING = re.compile(r"## (\d{4}-\d\d-\d\d) ([A-Z]+)(?: (.*))?")
_FIELD = re.compile(r"- ([a-z ]+): (.*)")


class JournalEntry(NamedTuple):
    date: str
    decision: str
    name: str
    facts: dict[str, str]

    def words(self, field: str) -> list[str]:
        return self.facts.get(field, "").split()


def today() -> str:
    return datetime.now(UTC).date().isoformat()


def note(store: TrialStore, text: str) -> None:
    """One dated line, for something that is not the outcome of a cycle."""
    _append(store, f"## {today()} note\n\n{_line(text)}\n")


def record(store: TrialStore, decision: str, name: str, facts: Mapping[str, str]) -> None:
    """`sweeps`, among the facts, tells one cycle from another."""
    if is_recorded(store, decision, name, facts.get("sweeps", "")):
        raise refused(f"the journal already holds this cycle of {name}", "Measure it again first.")
    lines = "".join(f"- {field}: {_line(value)}\n" for field, value in facts.items() if value)
    _append(store, f"## {_line(f'{today()} {decision} {name}')}\n\n{lines}")


def is_recorded(store: TrialStore, decision: str, name: str, sweeps: str) -> bool:
    return bool(sweeps) and (decision, name, sweeps) in (
        (entry.decision, entry.name, entry.facts.get("sweeps")) for entry in entries(store)
    )


def entries(store: TrialStore) -> list[JournalEntry]:
    """Oldest first. Notes, and whatever a person added, are passed over."""
    path, found = store.path("journal.md"), list[JournalEntry]()
    facts: dict[str, str] = {}
    for line in path.read_text("utf-8-sig", "replace").splitlines() if path.exists() else ():
        if line.startswith("#"):
            facts = {}
        if heading := _HEADING.fullmatch(line.rstrip()):
            found.append(JournalEntry(heading[1], heading[2], heading[3] or "", facts))
        elif field := _FIELD.fullmatch(line.rstrip()):
            facts[field[1]] = field[2]
    return found


def barren_streak(store: TrialStore) -> int:
    streak = 0
    for entry in entries(store):
        streak = 0 if entry.decision == "KEEP" else streak + (entry.decision in ("KILL", "BARREN"))
    return streak


def _line(text: str) -> str:
    return " ".join(text.split())


def _append(store: TrialStore, text: str) -> None:
    path = store.path("journal.md")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8", errors="replace", newline="\n") as file:
        file.write(f"\n{text}" if file.tell() else f"# Journal\n\n{text}")
