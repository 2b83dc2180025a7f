"""Finds the skill or rule in a model's answer, whatever it is wrapped in."""

import json
import re
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

from manyeyes.agents.claude import without_outside_mentions
from manyeyes.trials.decisions.graveyard import slug
from manyeyes.trials.items.front_matter import read_front_matter

_OPENING = re.compile(r"^(?P<indent>[ \t]*)---[ \t]*\n(?=\s*[\w-]+:.*\n(?s:.*?)^[ \t]*---[ \t]*$)", re.M)
_FENCE = re.compile(r"[ \t]*(`{3,}|~{3,})(.*)")
_LABEL = re.compile(r"(?:(?P<name>[\w-]+)/)?(?P<file>SKILL|RULE)\.md|rules/(?P<rule>[\w-]+)\.md")
_UNQUOTED = re.compile(r"^((?:description|when_to_use|paths): +| *- +)([^\s'\">|].*)$", re.M)


class Draft(NamedTuple):
    name: str
    file: str  # SKILL.md or RULE.md
    text: str


def read_draft(answer: str, *, layer: str, theme: str, taken: Collection[str]) -> Draft | None:
    answer = answer.replace("\r\n", "\n")
    if not (opening := _OPENING.search(answer)):
        return None
    before, rest = answer[: opening.start()], re.sub(f"(?m)^{opening['indent']}", "", answer[opening.start() :])
    text = _quoted(without_outside_mentions(_up_to_fence(rest, before)).strip() + "\n")
    fields, body, *_ = read_front_matter(text)
    if not body.strip():
        return None
    label = ([None, *_LABEL.finditer(before)])[-1]
    if label:
        is_rule = label["file"] != "SKILL"
    else:
        is_rule = "description" not in fields or ("paths" in fields and layer == "rule" and "name" not in fields)
    heading = re.search(r"^#+ (.+)", body, re.M)
    wish = slug(
        str(fields.get("name") or (label and (label["name"] or label["rule"])) or (heading and heading[1]) or theme)
    )
    name = next(name for n in count(1) if (name := wish if n == 1 else f"{wish}-{n}") not in taken)
    if "name" in fields:
        text = re.sub(r"(?m)^name:.*", f"name: {name}", text, count=1)
    return Draft(name, "RULE.md" if is_rule else "SKILL.md", text)


def body_of(text: str) -> str:
    """What an item says, for telling that it has been said before."""
    return " ".join(read_front_matter(text).body.lower().split())


def _up_to_fence(rest: str, before: str) -> str:
    """The file may hold fences of its own, even as long as the one around it."""
    outer = next(filter(None, map(_FENCE.fullmatch, before.rstrip().split("\n")[-2:])), None)
    lines = rest.split("\n")
    closing = [at for at, line in enumerate(lines) if outer and line.strip().startswith(outer[1])]
    return "\n".join(lines[: closing[-1]]) if len(closing) % 2 else rest


def _quoted(text: str) -> str:
    """Mends the usual YAML traps, which would void the front matter."""
    if not read_front_matter(text).problems:
        return text
    head, line, body = text[3:].partition("\n---")

    def quote(found: re.Match[str]) -> str:
        if found[1].startswith("paths") and found[2].startswith("[") and found[2].endswith("]"):
            globs = re.split(r",(?![^{]*\})", found[2][1:-1])
            return found[1] + json.dumps([glob.strip(" '\"") for glob in globs], ensure_ascii=False)
        return found[1] + json.dumps(found[2].strip(), ensure_ascii=False)

    return f"---{_UNQUOTED.sub(quote, head)}{line}{body}"
