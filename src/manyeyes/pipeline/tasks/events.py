"""events.jsonl: one redacted object a line. It holds no words of a task, a file or an answer."""

from collections import deque
from datetime import UTC, datetime

from manyeyes.core.files import append_json_line
from manyeyes.core.lookup import Json, parse_json
from manyeyes.privacy.redact import redact_json
from manyeyes.record.console import Console
from manyeyes.state.queue import pipeline_home


def log_event(console: Console, kind: str, task_id: str | None, **facts: object) -> None:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    event = {"schema": 1, "time": now, "kind": kind, "id": task_id, **redact_json(facts, console.redactor.shareable)}
    append_json_line(pipeline_home() / "events.jsonl", event, private=True)


def latest_events(number: int) -> list[Json]:
    path = pipeline_home() / "events.jsonl"
    if not path.exists():
        return []
    with path.open(encoding="utf-8", errors="replace") as file:
        return [event for line in deque(file, number) if isinstance(event := parse_json(line), dict)]
