"""events.jsonl: one redacted object a line. It holds no words of a task, a file or an answer."""

from collections import deque
from datetime import UTC, datetime
from pathlib import Path

from manyeyes.core.files import append_json_line
from manyeyes.core.lookup import Json, parse_json
from manyeyes.privacy.redact import redact_json
from manyeyes.record.console import Console
from manyeyes.state.queue import pipeline_home


def log_event(console: Console, kind: str, task_id: str | None, **facts: object) -> None:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    redacted = redact_json(facts, console.redactor.shareable)
    event = {"schema": 1, "time": now, "kind": kind, "id": task_id, **redacted}
    append_json_line(_events_file(), event, private=True)


def latest_events(number: int) -> list[Json]:
    path = _events_file()
    if not path.exists():
        return []
    with path.open(encoding="utf-8", errors="replace") as file:
        last_lines = deque(file, maxlen=number)

    events = []
    for line in last_lines:
        event = parse_json(line)
        if isinstance(event, dict):
            events.append(event)
    return events


def _events_file() -> Path:
    return pipeline_home() / "events.jsonl"
