"""This repository's sessions, from the transcripts that Claude Code keeps under the home folder."""

import os
import re
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.lookup import Json, at, objects_at, parse_json, text_at
from manyeyes.trials.store import TrialStore
from manyeyes.workspace.claude_commands import claude_home

DAY = 86_400
LONGEST_SLUG = 200  # Claude Code cuts a folder's name here, and adds a hash
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_ARGUMENTS = re.compile(r"<command-args>(.*?)</command-args>", re.S)
# What the program puts into a user's row: the output of commands, selected source, notices.
_NOT_TYPED = re.compile(
    r"<((?:system|local-command|bash|task|ide|command|teammate)[-_][\w-]+)\b.*?(?:</\1>|\Z)|\[Request interrupted.*?]",
    re.S,
)
_MADE_BY_PROGRAM = ("isMeta", "isSidechain", "isCompactSummary", "isSynthetic", "toolUseResult")


class Event(NamedTuple):
    session: str
    time: float
    kind: str  # turn, skill (picked, or typed as a command), rule (loaded) or file (read or written)
    text: str  # the user's words, a name, or a path from the repository's top


def user_turns(store: TrialStore, days: int) -> list[str]:
    """What the user typed, oldest first: never a tool's result, a file or the agent's words."""
    return [event.text for event in read_events(store, days) if event.kind == "turn"]


def read_events(store: TrialStore, days: int) -> list[Event]:
    """Oldest first."""
    since, seen = time.time() - days * DAY, set[str]()
    files = [path for path in transcript_files(store) if path.stat().st_mtime >= since]
    events = (event for path in files for event in events_in(path, store.top, seen) if event.time >= since)
    return sorted(events, key=lambda event: event.time)


def transcript_files(store: TrialStore) -> list[Path]:
    """Those of subfolders and subagents too. A neighbour's name can look alike, so each row's folder is checked."""
    slug = "".join(c if c.isascii() and c.isalnum() else "-" * (1 + (ord(c) > 0xFFFF)) for c in str(store.top))
    return sorted(filter(Path.is_file, (claude_home() / "projects").glob(f"{slug[:LONGEST_SLUG]}*/**/*.jsonl")))


def events_in(path: Path, top: Path, seen: set[str]) -> Iterator[Event]:
    """`seen` gathers the ids of rows, since a forked session repeats those of its parent."""
    with path.open(encoding="utf-8", errors="replace") as lines:
        for row in map(parse_json, lines):
            row_id, when = text_at(row, "uuid"), _time(text_at(row, "timestamp"))
            if row_id in seen or when is None or _inside(text_at(row, "cwd"), top) is None:
                continue
            seen.update(filter(None, [row_id]))
            session = text_at(row, "sessionId") or path.stem
            yield from (Event(session, when, kind, text) for kind, text in _read_row(row, top) if text)


def _read_row(row: Json, top: Path) -> Iterator[tuple[str, str | None]]:
    blocks, attachment = objects_at(row, "message", "content"), at(row, "attachment")
    if row.get("type") == "assistant":
        for block in (block for block in blocks if block.get("type") == "tool_use"):
            if block.get("name") == "Skill":
                yield "skill", text_at(block, "input", "skill").removeprefix("/")
            yield "file", _inside(text_at(block, "input", "file_path"), top)
    elif row.get("type") == "user" and not any(map(row.get, _MADE_BY_PROGRAM)):
        text = text_at(row, "message", "content") or "\n".join(text_at(block, "text") for block in blocks)
        if command := _COMMAND.search(text):
            yield "skill", command[1]
            text = "".join(_ARGUMENTS.findall(text))
        yield "turn", _NOT_TYPED.sub("", text).strip()
    elif text_at(attachment, "type") == "file":
        yield "file", _inside(text_at(attachment, "filename"), top)
    elif text_at(attachment, "type") in ("nested_memory", "instructions"):
        for loaded in (attachment, *objects_at(attachment, "files")):
            if rule := re.fullmatch(r"\.claude/rules/(.+)\.md", _inside(text_at(loaded, "path"), top) or ""):
                yield "rule", rule[1]


def _inside(name: str, top: Path) -> str | None:
    path = Path(os.path.normpath(name))
    return path.relative_to(top).as_posix() if path.is_relative_to(top) else None


def _time(stamp: str) -> float | None:
    try:
        return datetime.fromisoformat(stamp).timestamp()
    except (ValueError, OverflowError):
        return None
