"""The pipeline's tasks, in SQLite. A row is a working file: exact, and readable only by the user."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from manyeyes.core.files import make_private_folder
from manyeyes.core.lookup import Json
from manyeyes.core.places import home

SCHEMA = 1
STATES = ("pending", "approved", "running", "done", "failed", "rejected", "expired")
_GIVEN_UP = ("failed", "rejected", "expired")
DUPLICATE_SECONDS = 30
LOCK_SECONDS = 30
_TABLE = """CREATE TABLE tasks (
    id TEXT PRIMARY KEY, type TEXT NOT NULL, text TEXT NOT NULL, state TEXT NOT NULL, thread TEXT NOT NULL,
    fingerprint TEXT NOT NULL, created_at REAL NOT NULL, fresh_at REAL NOT NULL, rest TEXT NOT NULL)"""
_COLUMNS = ("id", "type", "text", "state", "thread", "fingerprint", "created_at", "fresh_at")


def pipeline_home() -> Path:
    return home() / "pipeline"


@dataclass
class QueuedTask:
    """`pending` waits for a person; `approved` may run."""

    type: str
    text: str
    repo: str  # a folder, or owner/repo for a task that must be run inside a clone
    model: str = ""
    options: Json = field(default_factory=dict)
    id: str = field(default_factory=lambda: os.urandom(4).hex())
    state: str = "approved"
    why: str = ""  # it is in this state
    source: str = ""
    thread: str = ""
    depth: int = 0
    turns: int = 0  # since a person last acted
    created_at: float = field(default_factory=time.time)
    fresh_at: float = field(default_factory=time.time)
    fingerprint: str = ""
    steps: list[Json] = field(default_factory=list)  # the phases that have run, with what each produced
    shown: str = ""  # the digest when a person was last shown the task
    approval: Json = field(default_factory=dict)
    sealed: str = ""  # the digest when the overseer approved
    sandbox: str = ""  # the folder of its throwaway copy, while there is one
    applied_at: float | None = None

    def digest(self, steps: int | None = None) -> str:
        """Of the request, and of the first so many steps."""
        return _hash(self.type, self.text, self.repo, self.model, self.options, self.steps[:steps])

    def hold(self, why: str) -> None:
        self.state, self.why, self.shown = "pending", why, self.digest()


class Queue:
    """One transaction, which no other process can enter."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def get(self, task_id: str) -> QueuedTask | None:
        return next(iter(self._select("id = ?", task_id)), None)

    def having(self, *states: str) -> list[QueuedTask]:
        return self._select(f"state IN ({', '.join('?' * len(states))})", *states)

    def thread(self, thread: str) -> list[QueuedTask]:
        return self._select("thread = ?", thread)

    def like(self, fingerprint: str) -> list[QueuedTask]:
        return self._select("fingerprint = ?", fingerprint)

    def add(self, entry: QueuedTask, *, once: str = "", window: float = DUPLICATE_SECONDS) -> tuple[QueuedTask, bool]:
        """The entry, or the one that it repeats and True. With a `once` key, a repeat is one at any later time."""
        entry.fingerprint = _hash(once) if once else entry.digest(0)
        for earlier in reversed(self.like(entry.fingerprint)):
            if once or (earlier.created_at > entry.created_at - window and earlier.state not in _GIVEN_UP):
                return earlier, True
        while self.get(entry.id):
            entry.id = os.urandom(4).hex()
        entry.thread = entry.thread or entry.id
        self.save(entry)
        return entry, False

    def save(self, entry: QueuedTask) -> None:
        rest = asdict(entry)
        values = [rest.pop(name) for name in _COLUMNS]
        self._db.execute("INSERT OR REPLACE INTO tasks VALUES (?,?,?,?,?,?,?,?,?)", (*values, json.dumps(rest)))

    def _select(self, where: str, *values: object) -> list[QueuedTask]:
        rows = self._db.execute(f"SELECT * FROM tasks WHERE {where} ORDER BY created_at", values)
        return [QueuedTask(**dict(zip(_COLUMNS, row, strict=False)), **json.loads(row[-1])) for row in rows]


@contextmanager
def open_queue() -> Iterator[Queue]:
    """Raises OSError if the queue cannot be used. An exception undoes the transaction."""
    path = pipeline_home() / "queue.sqlite"
    make_private_folder(path.parent)
    path.touch(0o600)
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS, isolation_level=None)) as db:
            db.execute("BEGIN IMMEDIATE")
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > SCHEMA:
                raise OSError(f"{path} was written by a newer manyeyes")
            if not version:
                db.execute(_TABLE)
                db.execute(f"PRAGMA user_version = {SCHEMA}")
            yield Queue(db)
            db.execute("COMMIT")
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise OSError(f"{path}: {error}") from None


def enqueue(
    type: str, text: str, *, repo: Path | str, hold: bool, source: str = "", once: str = ""
) -> tuple[str, bool]:
    """The task's id, and whether it was there already. `hold` waits for a person in either mode. Raises OSError."""
    entry = QueuedTask(type, text.encode("utf-8", "replace").decode(), str(repo), source=source)
    if hold:
        entry.hold(f"it was queued by {source or 'a program'}")
    with open_queue() as queue:
        entry, is_duplicate = queue.add(entry, once=once)
    return entry.id, is_duplicate


def _hash(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
