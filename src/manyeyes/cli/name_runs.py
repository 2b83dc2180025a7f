"""`--only a b` becomes `--only a --only b`, which the parser understands."""

import os
import re
from functools import cache
from pathlib import Path

_LISTS = ("--only", "--skip", "--tasks", "--theme-tasks")
_LONGEST_NAME = 80


def split_name_runs(words: list[str]) -> list[str]:
    split: list[str] = []
    flag, has_value = "", False
    for index, word in enumerate(words):
        if word == "--":
            return split + words[index:]
        if word.startswith("-"):
            name, equals, _ = word.partition("=")
            flag, has_value = name if name in _LISTS else "", bool(equals)
        elif flag and has_value and _ends_run(word, tuple(words)):
            flag = ""
        elif flag and has_value:
            split.append(flag)
        else:
            has_value = True
        split.append(word)
    return split


def _ends_run(word: str, words: tuple[str, ...]) -> bool:
    if len(word.split()) > 1 or word.endswith(("?", "\uff1f")) or max(map(len, word.split(","))) > _LONGEST_NAME:
        return True  # a question, or a task
    if os.path.exists(word):  # noqa: PTH110 (Path raises if the word is too long for a name)
        return word.lower() not in _known(words)[0]
    looks_like_a_path = re.search(r"/|\.[A-Za-z]{1,5}$", word)  # a mistyped one is then reported as such
    return bool(looks_like_a_path) and not _known(words)[1].issuperset(word.lower().split(","))


@cache
def _known(words: tuple[str, ...]) -> tuple[set[str], set[str]]:
    """The channels' names, and every word that selects."""
    from manyeyes.channels.names import vocabulary
    from manyeyes.channels.registry import load_registry
    from manyeyes.channels.settings import load_settings
    from manyeyes.core.problems import StopError

    flat = [part for word in words for part in (word.split("=", 1) if word.startswith("--channels=") else [word])]
    path = Path(flat[flat.index("--channels") + 1]) if "--channels" in flat[:-1] else None
    try:
        registry = load_registry(path, load_settings())
    except StopError:  # the command meets this error too, and records it
        return set(), set()
    names = {name.lower() for channel in registry.channels.values() for name in (channel.name, *channel.aliases)}
    return names, vocabulary(registry)
