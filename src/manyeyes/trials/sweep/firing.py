"""Which items an agent was offered, and which it used, from the traces of one rollout."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from manyeyes.core.lookup import Json, text_at
from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import covers, describe


def read_firing(
    items: Sequence[Item], traces: Sequence[tuple[str, str]], rule_log: Path, folder: Path, prompt: str
) -> Json:
    """Empty with no init event: firing is then unknown, which is not the same as "did not fire"."""

    def names(kind: str) -> list[str]:
        return [name for each, name in traces if each == kind]

    def is_among(item: Item, kind: str) -> bool:
        return item.kind == "skill" and not {item.name, describe(item).declared_name}.isdisjoint(names(kind))

    def has_fired(item: Item) -> bool:
        if item.kind == "skill":
            return is_among(item, "fired")
        return item.main in loaded if loaded else not describe(item).globs or covers(item, seen)

    if not names("version"):
        return {}
    loaded = {_relative(path, folder) for path in _logged(rule_log)}
    seen = [_relative(path, folder) for path in names("read")] + re.findall(r"(?<!\S)@([\w./-]+\w)", prompt)
    fired = {item.name for item in items if has_fired(item)}
    visible = fired | {item.name for item in items if is_among(item, "visible")}
    return {"fired": sorted(fired), "visible": sorted(visible), "cli_version": names("version")[0] or None}


def _logged(log: Path) -> Iterator[str]:
    """What the agent's own hook recorded: JSON objects, with or without line ends between them."""
    text, end = log.read_text("utf-8", "replace") if log.is_file() else "", 0
    while (start := text.find("{", end)) >= 0:
        try:
            record, end = json.JSONDecoder().raw_decode(text, start)
        except ValueError:
            end = start + 1
        else:
            yield text_at(record, "file_path")


def _relative(path: str, folder: Path) -> str:
    resolved, top = (folder / path).resolve(), folder.resolve()
    return resolved.relative_to(top).as_posix() if resolved.is_relative_to(top) else path
