"""The pipeline's tasks, in SQLite. A row is a working file: exact, and readable only by the user."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from manyeyes.core.files import make_private_folder
from manyeyes.core.lookup import Json
from manyeyes.core.places import home

SCHEMA = 1
STATES = ("pending", "approved", "running", "done", "failed", "rejected", "expired")
DUPLICATE_SECONDS = 30
LOCK_SECONDS = 30

_GIVEN_UP = ("failed", "rejected", "expired")
_TABLE = """CREATE TABLE tasks (
    id TEXT PRIMARY KEY, type TEXT NOT NULL, text TEXT NOT NULL, state TEXT NOT NULL, thread TEXT NOT NULL,
    fingerprint TEXT NOT NULL, created_at REAL NOT NULL, fresh_at REAL NOT NULL, rest TEXT NOT NULL)"""
# These fields of a task have columns of their own. The others are one JSON object, in the column `rest`.
_COLUMNS = ("id", "type", "text", "state", "thread", "fingerprint", "created_at", "fresh_at")


def pipeline_home() -> Path:
    return home() / "pipeline"


def _new_id() -> str:
    return os.urandom(4).hex()


class QueuedTask(msgspec.Struct):
    """A task in the state `pending` waits for a person, and one in `approved` may run."""

    type: str
    text: str
    repo: str  # a folder, or owner/repo for a task that must be run inside a clone
    model: str = ""
    options: Json = msgspec.field(default_factory=dict)
    id: str = msgspec.field(default_factory=_new_id)
    state: str = "approved"
    why: str = ""  # it is in this state
    source: str = ""
    thread: str = ""
    depth: int = 0
    turns: int = 0  # since a person last acted
    created_at: float = msgspec.field(default_factory=time.time)
    fresh_at: float = msgspec.field(default_factory=time.time)
    fingerprint: str = ""  # the same for a task that repeats this one
    steps: list[Json] = msgspec.field(default_factory=list)  # the phases that have run, with what each produced
    shown: str = ""  # the digest when a person was last shown the task
    approval: Json = msgspec.field(default_factory=dict)
    sealed: str = ""  # the digest when the overseer approved
    sandbox: str = ""  # the folder of its throwaway copy, while there is one
    applied_at: float | None = None

    def digest(self, steps: int | None = None) -> str:
        """A hash of the request and of the first so many steps, or all of them. An approval is bound to it."""
        return _hash(self.type, self.text, self.repo, self.model, self.options, self.steps[:steps])

    def hold(self, why: str) -> None:
        """Makes the task wait for a person."""
        self.state = "pending"
        self.why = why
        self.shown = self.digest()


class Queue:
    """One transaction, which no other process can enter. Lists of tasks come oldest first."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, task_id: str) -> QueuedTask | None:
        tasks = self._select("id = ?", task_id)
        if not tasks:
            return None
        return tasks[0]

    def having(self, *states: str) -> list[QueuedTask]:
        placeholders = ", ".join(["?"] * len(states))
        return self._select(f"state IN ({placeholders})", *states)

    def thread(self, thread: str) -> list[QueuedTask]:
        return self._select("thread = ?", thread)

    def like(self, fingerprint: str) -> list[QueuedTask]:
        return self._select("fingerprint = ?", fingerprint)

    def add(self, task: QueuedTask, *, once: str = "", window: float = DUPLICATE_SECONDS) -> tuple[QueuedTask, bool]:
        """Returns the task and False, or the task that it repeats and True.

        A task repeats an equal one of the last `window` seconds, or any earlier one with the same `once` key.
        """
        task.fingerprint = _hash(once) if once else task.digest(0)
        for earlier in reversed(self.like(task.fingerprint)):
            is_recent = earlier.created_at > task.created_at - window
            if once or (is_recent and earlier.state not in _GIVEN_UP):
                return earlier, True

        while self.get(task.id):
            task.id = _new_id()
        if not task.thread:
            task.thread = task.id
        self.save(task)
        return task, False

    def save(self, task: QueuedTask) -> None:
        self._db.execute("INSERT OR REPLACE INTO tasks VALUES (?,?,?,?,?,?,?,?,?)", _to_row(task))

    def _select(self, where: str, *values: object) -> list[QueuedTask]:
        rows = self._db.execute(f"SELECT * FROM tasks WHERE {where} ORDER BY created_at", values)
        return [_from_row(row) for row in rows]


@contextmanager
def open_queue() -> Iterator[Queue]:
    """Raises OSError if the queue cannot be used. An exception undoes the transaction."""
    path = pipeline_home() / "queue.sqlite"
    make_private_folder(path.parent)
    path.touch(0o600)
    try:
        db = sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)
        with closing(db):
            db.execute("BEGIN IMMEDIATE")
            _prepare_schema(db, path)
            yield Queue(db)
            db.execute("COMMIT")
    except (sqlite3.Error, json.JSONDecodeError, msgspec.ValidationError) as error:
        raise OSError(f"{path}: {error}") from None


def enqueue(
    task_type: str, text: str, *, repo: Path | str, hold: bool, source: str = "", once: str = ""
) -> tuple[str, bool]:
    """The task's id, and whether it was there already. `hold` waits for a person in either mode. Raises OSError."""
    storable_text = text.encode("utf-8", "replace").decode()  # SQLite refuses a lone surrogate
    task = QueuedTask(task_type, storable_text, str(repo), source=source)
    if hold:
        queued_by = source or "a program"
        task.hold(f"it was queued by {queued_by}")
    with open_queue() as queue:
        task, is_duplicate = queue.add(task, once=once)
    return task.id, is_duplicate


def _prepare_schema(db: sqlite3.Connection, path: Path) -> None:
    version = db.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA:
        raise OSError(f"{path} was written by a newer manyeyes")
    if not version:
        db.execute(_TABLE)
        db.execute(f"PRAGMA user_version = {SCHEMA}")


def _to_row(task: QueuedTask) -> list[Any]:
    fields = msgspec.to_builtins(task)
    row = []
    for name in _COLUMNS:
        row.append(fields.pop(name))
    row.append(json.dumps(fields))
    return row


def _from_row(row: Sequence[Any]) -> QueuedTask:
    *columns, rest = row
    fields = json.loads(rest)
    fields.update(zip(_COLUMNS, columns, strict=True))
    return msgspec.convert(fields, QueuedTask)


def _hash(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
