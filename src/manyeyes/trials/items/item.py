"""What an item says about itself: when it enters the agent's context, and what it costs on every turn."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from manyeyes.trials.items.front_matter import read_front_matter
from manyeyes.trials.items.globs import compiled, matches_any, split_globs
from manyeyes.trials.items.harness import Item

LONGEST_DESCRIPTION = 1536
TIERS = ("always", "gated", "rule", "rule-always", "manual")


class Description(NamedTuple):
    declared_name: str  # the front matter's, else the item's own
    description: str
    globs: tuple[str, ...]
    tier: str
    always_on: int  # characters
    problems: tuple[str, ...]
    void: bool  # its front matter cannot be read

    @property
    def trigger(self) -> str:
        globs = ", ".join(self.globs)
        return {
            "always": "the agent picks it",
            "gated": f"Read or Write of {globs}",
            "rule": f"Read or @ of {globs}",
            "rule-always": "every session",
            "manual": "a person calls it",
        }[self.tier]


def describe(item: Item) -> Description:
    return _describe(item.name, item.kind, item.text)


def covers(item: Item, paths: Iterable[str]) -> bool:
    """False for an item without globs."""
    globs = describe(item).globs
    return bool(globs) and matches_any(globs, paths)


@lru_cache(maxsize=1024)
def _describe(name: str, kind: str, text: str) -> Description:
    fields, body, found, void = read_front_matter(text)
    problems = list(found)
    globs = tuple(_globs(fields.get("paths"), problems))
    description = " ".join(filter(None, (_text(fields.get(key)) for key in ("description", "when_to_use"))))
    if void:
        problems[0] += ", so the skill may never load" if kind == "skill" else ", so the rule may load everywhere"
    elif kind == "skill" and not description:
        problems.append("it has no description, by which the agent would pick it")
    if "globs" in fields and "paths" not in fields:
        problems.append("the key 'globs' is ignored: call it 'paths'")
    if kind == "skill" and len(description) > LONGEST_DESCRIPTION:
        problems.append(f"its description has {len(description):,} characters, and is cut at {LONGEST_DESCRIPTION:,}")
    if kind == "rule":
        tier = "rule" if globs else "rule-always"
    elif str(fields.get("disable-model-invocation")).lower() == "true":
        tier = "manual"
    else:
        tier = "gated" if globs else "always"
    always_on = {"always": min(len(description), LONGEST_DESCRIPTION), "rule-always": len(body.strip())}.get(tier, 0)
    return Description(_text(fields.get("name")) or name, description, globs, tier, always_on, tuple(problems), void)


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else ""


def _globs(value: Any, problems: list[str]) -> Iterator[str]:
    entries = [] if value is None else value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str) for entry in entries):
        problems.append("paths must be a list of quoted globs")
    for glob in (glob for entry in entries for glob in split_globs(_text(entry))):
        try:
            compiled((glob,))
        except (ValueError, re.error) as error:
            problems.append(f"the glob {glob} is malformed: {error}")
        else:
            yield glob
