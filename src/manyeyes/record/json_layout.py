"""JSON with one line to each item of a section: short enough to paste, and easy to search."""

import json
from typing import Any

from manyeyes.core.lookup import Json


def format_json(document: Json) -> str:
    sections = []
    for name, value in document.items():
        sections.append(f" {_one_line(name)}: {_section(value)}")
    body = ",\n".join(sections)
    return "{\n" + body + "\n}\n"


def _section(value: Any) -> str:
    if not value:
        return _one_line(value)
    if isinstance(value, dict):
        lines = [f"  {_one_line(name)}: {_one_line(item)}" for name, item in value.items()]
        return "{\n" + ",\n".join(lines) + "\n }"
    if isinstance(value, list):
        lines = [f"  {_one_line(item)}" for item in value]
        return "[\n" + ",\n".join(lines) + "\n ]"
    return _one_line(value)


def _one_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
