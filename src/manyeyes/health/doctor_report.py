"""What doctor has found, and how that is shown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.core.wording import columns
from manyeyes.record.console import Console

Row = tuple[str, ...]  # what was checked, and then what was found


class DoctorSection(NamedTuple):
    """What one group of checks found."""

    rows: Sequence[Row] = ()
    problems: Sequence[Problem] = ()


@dataclass
class DoctorReport:
    environment: Json = field(default_factory=dict)  # as diagnostics.json has it
    problems: list[Problem] = field(default_factory=list)
    panel: list[str] = field(default_factory=list)  # the channels that a round would start
    next_step: str = ""
    _tables: dict[str, Sequence[Row]] = field(default_factory=dict)  # by title
    _json_tables: Json = field(default_factory=dict)

    def add(self, title: str, section: DoctorSection, *, in_json: bool = True) -> None:
        """`in_json` is false for rows whose facts the JSON has in `environment` or `panel`."""
        self.problems += section.problems
        if not section.rows:
            return
        self._tables[title] = section.rows
        if in_json:
            self._json_tables[title.lower()] = {subject: found for subject, *found in section.rows}

    def note_agent(self, name: str, version: str, logged_in: bool | None) -> None:
        self.environment["clis"][name].update(version=version or None, logged_in=logged_in)

    def as_json(self) -> Json:
        return {
            "schema": 1,
            "ok": not self.problems,
            "problems": [problem.as_json() for problem in self.problems],
            **self.environment,
            **self._json_tables,
            "panel": self.panel,
            "next": self.next_step,
        }

    def show(self, console: Console) -> None:
        console.say("manyeyes {manyeyes}, Python {python}, {os}".format_map(self.environment))
        for title, rows in self._tables.items():
            console.say(f"\n{title}", "bold")
            console.say("\n".join(columns(rows)))

        if self.problems:
            console.say("\nProblems", "bold")
        else:
            console.say("\nNothing is broken.", "bold")
        for problem in self.problems:
            console.problem(problem)
        console.say(f"\nNext: {self.next_step}")
