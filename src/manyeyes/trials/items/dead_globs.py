"""Globs that match no tracked file, and the renamed folder that explains them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from manyeyes.core.files import write_whole
from manyeyes.trials.items.front_matter import BLOCK
from manyeyes.trials.items.globs import matches_any
from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import describe
from manyeyes.trials.store import TrialStore
from manyeyes.workspace.git import Git

MOST_COMMITS = 1000  # of those that rename something


class DeadGlob(NamedTuple):
    item: str
    file: str
    glob: str
    repair: str = ""
    commit: str = ""  # of the last rename

    @property
    def message(self) -> str:
        hint = f"; commit {self.commit} renamed the folder, and {self.repair} matches (--fix)" if self.repair else ""
        return f"DEAD glob {self.glob} matches no tracked file{hint}"


class Move(NamedTuple):
    commit: str
    old: str
    new: str


async def dead_globs(git: Git, items: Sequence[Item], tracked: Sequence[str]) -> list[DeadGlob]:
    dead = [
        DeadGlob(item.name, item.main, glob)
        for item in items
        for glob in describe(item).globs
        if not glob.startswith("!") and not matches_any([glob], tracked)
    ]
    moves = await _moves(git) if dead else []
    return [_follow(each, moves, tracked) for each in dead]


def apply_repair(store: TrialStore, dead: DeadGlob) -> bool:
    """Changes that glob in `paths`, and no other byte. False if it is spelled in a way that cannot be rewritten."""
    path = (store.top / dead.file).resolve()
    text = path.read_bytes().decode("utf-8", "surrogateescape")
    block = BLOCK.match(text.removeprefix("\ufeff"))
    entry = block and re.search(r"^paths:.*?(?=^[\w-]+:|\Z)", block[1], re.S | re.M)
    if not entry:
        return False
    whole_glob = rf"""(?<![^\s"',\[]){re.escape(dead.glob)}(?![^\s"',\]])"""
    mended = text.replace(entry[0], re.sub(whole_glob, lambda _: dead.repair, entry[0]), 1)
    data = mended.encode("utf-8", "surrogateescape")
    if dead.repair not in describe(Item("mended", "rule", {".claude/rules/mended.md": data})).globs:
        return False
    write_whole(path, data)
    return True


async def _moves(git: Git) -> list[Move]:
    """Oldest first."""
    if not await git.find_commit("HEAD"):
        return []
    options = ("-M", "--diff-filter=R", "--name-status", "-z", "--format=%h", "--no-show-signature")
    words = iter((await git.text("log", f"-{MOST_COMMITS}", *options)).split("\0"))
    moves: list[Move] = []
    commit = ""
    for word in map(str.strip, words):
        if word.startswith("R"):
            moves += _folders_moved(commit, next(words), next(words))
        else:
            commit = word
    return list(dict.fromkeys(moves))[::-1]


def _folders_moved(commit: str, old_file: str, new_file: str) -> Iterator[Move]:
    old, new = old_file.split("/")[:-1], new_file.split("/")[:-1]
    while old and new and old != new:
        yield Move(commit, "/".join(old), "/".join(new))
        if old.pop() != new.pop():
            return


def _follow(dead: DeadGlob, moves: Sequence[Move], tracked: Sequence[str]) -> DeadGlob:
    """Through a chain of renames, if need be."""
    spellings = {dead.glob: ""}
    for move in moves:
        for glob in [glob for glob in spellings if move.old in glob]:
            if found := re.fullmatch(rf"(/|\*\*/)?{re.escape(move.old)}(/.*)?", glob):
                spellings.setdefault(f"{found[1] or ''}{move.new}{found[2] or ''}", move.commit)
    alive = [(glob, commit) for glob, commit in spellings.items() if commit and matches_any([glob], tracked)]
    if not alive:
        return dead
    repair, commit = max(alive, key=lambda each: sum(matches_any([each[0]], [path]) for path in tracked))
    return dead._replace(repair=repair, commit=commit)
