"""Rows shaped like those of Claude Code 2.1; tests/real/test_transcripts.py reads the real ones."""

import json
import re
from datetime import UTC, datetime, timedelta


def said(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def called(tool, **given):
    return {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": tool, "input": given}]}}


def attached(kind, **fields):
    return {"type": "attachment", "attachment": {"type": kind, **fields}}


def write_session(rig, name, *rows, folder=None, days_ago=0):
    folder, when = str(folder or rig.work), datetime.now(UTC) - timedelta(days=days_ago)
    common = {"sessionId": name, "cwd": folder, "timestamp": when.isoformat().replace("+00:00", "Z")}
    lines = [json.dumps(common | {"uuid": f"{name}-{number}"} | row) for number, row in enumerate(rows)]
    path = rig.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", folder) / f"{name}.jsonl"
    return rig.write(path, "\n".join(["[]", *lines, '{"torn": ']))
