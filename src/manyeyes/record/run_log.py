"""The record of one run: run.log, diagnostics.json and its deliverables."""

import contextlib
import json
import time
import traceback
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from manyeyes.core.files import write_whole
from manyeyes.core.lookup import Json
from manyeyes.core.places import home
from manyeyes.core.problems import Problem
from manyeyes.privacy.redact import redact_json
from manyeyes.record import folder as folders
from manyeyes.record.console import Console

SCHEMA = 1
HOW_TO_READ = [
    "This is the record of one run of manyeyes, which sends a document to several AI models for review.",
    "It is safe to share: it holds no key, no personal data, and nothing of the document or the answers.",
    "Start with `problems`: each has a likely cause and a fix. `plan` says why each channel ran or not,",
    "`channels` how each call ended, `environment` what is installed. TROUBLESHOOTING.md covers every code.",
]


class RunLog:
    """A write that fails becomes the problem `disk`, and the run goes on: its answers may still reach the screen."""

    def __init__(self, folder: Path, console: Console, *, newest: bool = True) -> None:
        self.folder, self.console = folder, console
        self.problems: list[Problem] = []
        self.sections: Json = {"state": "running", "environment": {}, "plan": [], "preflight": [], "channels": {}}
        self._lines: list[str] = []
        self._crash = ""
        self._copies = False
        console.listeners.append(self._log)
        with self.writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "run.log").touch()
            if not (folder / "report.md").exists():
                self.deliver("report.md", "# Not reviewed yet\n\nThis run has started and has no result.\n")
            self.save()
            self._copies = newest and not folders.point_at(folder)
            self._copy()

    @property
    def lost_writes(self) -> bool:
        return any(problem.code == "disk" for problem in self.problems)

    def add(self, *problems: Problem) -> None:
        self.problems += [problem for problem in problems if problem not in self.problems]

    def check(self, name: str, ok: bool, detail: str) -> None:
        self.sections["preflight"].append({"check": name, "ok": ok, "detail": detail})

    def crashed(self, error: BaseException) -> Problem:
        self._crash = "".join(traceback.format_exception(error))
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        return Problem("crash", f"{type(error).__name__}: {error}")

    def deliver(self, name: str, content: str | bytes) -> None:
        """Bytes are written as they are: their maker has redacted what went into them."""
        self._write(name, self.console.redactor.deliverable(content) if isinstance(content, str) else content)

    def deliver_json(self, name: str, document: Json) -> Json:
        """Returns what it wrote, so that whatever is cut or escaped from it has been redacted first."""
        redacted: Json = redact_json(document, self.console.redactor.deliverable)
        self._write(name, _dumps(redacted))
        return redacted

    def note_versions(self, versions: Mapping[str, str]) -> None:
        for name, version in versions.items():
            self.sections["environment"]["clis"][name]["version"] = version or None

    def save(self) -> None:
        """Rewrites diagnostics.json."""
        problems = [problem.as_json() for problem in self.problems]
        crash = {"traceback": self._crash} if self._crash else {}
        body = redact_json({"problems": problems, **self.sections, **crash}, self.console.redactor.shareable)
        self._write(
            "diagnostics.json",
            _dumps({"schema": SCHEMA, "how_to_read_this": HOW_TO_READ, **body, "console": self._lines}),
        )
        self._copy()

    def close(self) -> None:
        self.save()
        self.console.listeners.remove(self._log)

    @contextlib.contextmanager
    def writing(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self.lost_writes:
                self.add(Problem("disk", f"cannot write {path}: {error.strerror or error}"))

    def _write(self, name: str, content: str | bytes) -> None:
        path = self.folder / name
        with self.writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, content)

    def _copy(self) -> None:
        if self._copies:
            with self.writing(self.folder.parent):
                folders.copy_to_top(self.folder)

    def _log(self, text: str) -> None:
        lines = [line for line in text.split("\n") if line]
        self._lines += lines
        stamp, path = time.strftime("%H:%M:%S", time.gmtime()), self.folder / "run.log"
        with self.writing(path), path.open("a", encoding="utf-8") as log:
            log.writelines(f"{stamp} {line}\n" for line in lines)


def record_crash(error: Exception, console: Console) -> Problem:
    """For a command that has no record of its own."""
    record = RunLog(home() / "crash", console, newest=False)
    problem = replace(record.crashed(error), fix=f"Report it, and attach {record.folder / 'diagnostics.json'}.")
    record.add(problem)
    record.close()
    return problem


def _dumps(document: Json) -> str:
    """One line to each item of a section: short enough to paste, and easy to search."""

    def flat(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def section(value: Any) -> str:
        if isinstance(value, dict) and value:
            return "{\n" + ",\n".join(f"  {flat(name)}: {flat(item)}" for name, item in value.items()) + "\n }"
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"  {flat(item)}" for item in value) + "\n ]"
        return flat(value)

    return "{\n" + ",\n".join(f" {flat(name)}: {section(value)}" for name, value in document.items()) + "\n}\n"
