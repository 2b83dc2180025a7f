"""Which items an agent was offered, and which it used, from the traces of one rollout."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.lookup import text_at
from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import covers, describe

_MENTIONED_FILE = re.compile(r"(?<!\S)@([\w./-]+\w)")


class Firing(NamedTuple):
    fired: list[str]
    visible: list[str]
    cli_version: str | None


def read_firing(
    items: Sequence[Item], traces: Sequence[tuple[str, str]], rule_log: Path, folder: Path, prompt: str
) -> Firing | None:
    """None if the agent never announced its start. Firing is then unknown, which differs from "did not fire"."""
    traced = defaultdict[str, list[str]](list)
    for kind, name in traces:
        traced[kind].append(name)
    versions = traced["version"]
    if not versions:
        return None

    loaded_rules = {_relative(path, folder) for path in _logged_paths(rule_log)}
    seen_files = [_relative(path, folder) for path in traced["read"]]
    seen_files += _MENTIONED_FILE.findall(prompt)

    fired = set()
    offered = set()
    for item in items:
        if item.kind == "skill":
            names = {item.name, describe(item).declared_name}
            if names.intersection(traced["fired"]):
                fired.add(item.name)
            if names.intersection(traced["visible"]):
                offered.add(item.name)
        elif _rule_fired(item, loaded_rules, seen_files):
            fired.add(item.name)
    return Firing(sorted(fired), visible=sorted(fired | offered), cli_version=versions[0] or None)


def _rule_fired(rule: Item, loaded_rules: Collection[str], seen_files: Sequence[str]) -> bool:
    """If the agent's hook logged nothing, the rule's globs say whether it must have been loaded."""
    if loaded_rules:
        return rule.main in loaded_rules
    if not describe(rule).globs:
        return True
    return covers(rule, seen_files)


def _logged_paths(log: Path) -> Iterator[str]:
    """The agent's own hook writes JSON objects to the log, with or without line ends between them."""
    if not log.is_file():
        return
    text = log.read_text("utf-8", "replace")
    decoder = json.JSONDecoder()
    start = text.find("{")
    while start >= 0:
        try:
            record, end = decoder.raw_decode(text, start)
        except ValueError:
            end = start + 1
        else:
            yield text_at(record, "file_path")
        start = text.find("{", end)


def _relative(path: str, folder: Path) -> str:
    resolved = (folder / path).resolve()
    top = folder.resolve()
    if not resolved.is_relative_to(top):
        return path
    return resolved.relative_to(top).as_posix()
