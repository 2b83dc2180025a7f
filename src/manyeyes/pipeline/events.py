"""events.jsonl: one redacted object a line. It holds no words of a task, a file or an answer."""

import json
import os
from collections import deque
from datetime import UTC, datetime

from manyeyes.core.files import make_private_folder
from manyeyes.core.lookup import Json, parse_json
from manyeyes.privacy.redact import redact_json
from manyeyes.record.console import Console
from manyeyes.state.queue import pipeline_home


def log_event(console: Console, kind: str, task_id: str | None, **facts: object) -> None:
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    event = {"schema": 1, "time": now, "kind": kind, "id": task_id, **redact_json(facts, console.redactor.shareable)}
    make_private_folder(pipeline_home())
    path = pipeline_home() / "events.jsonl"
    # One unbuffered write, so that the lines of two runners never mix.
    with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(json.dumps(event).encode() + b"\n")


def latest_events(number: int) -> list[Json]:
    path = pipeline_home() / "events.jsonl"
    if not path.exists():
        return []
    with path.open(encoding="utf-8", errors="replace") as file:
        return [event for line in deque(file, number) if isinstance(event := parse_json(line), dict)]
