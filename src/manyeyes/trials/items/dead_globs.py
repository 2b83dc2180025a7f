"""Globs that match no tracked file, and the renamed folder that explains them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from manyeyes.core.files import write_whole
from manyeyes.trials.items.front_matter import FRONT_MATTER
from manyeyes.trials.items.globs import matches_any
from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import describe
from manyeyes.trials.store import TrialStore
from manyeyes.workspace.git import Git

MOST_COMMITS = 1000  # of those that rename something

_LIST_RENAMES = ("-M", "--diff-filter=R", "--name-status", "-z", "--format=%h", "--no-show-signature")
_PATHS_ENTRY = re.compile(r"^paths:.*?(?=^[\w-]+:|\Z)", re.DOTALL | re.MULTILINE)  # up to the next key
# In YAML, a whole glob stands between spaces, quotes, commas or the brackets of a list.
_GLOB_START = r"""(?<![^\s"',\[])"""
_GLOB_END = r"""(?![^\s"',\]])"""


class DeadGlob(Struct, frozen=True):
    """`trial lint --json` prints these fields."""

    item: str
    file: str
    glob: str
    repair: str = ""
    commit: str = ""  # of the last rename

    @property
    def message(self) -> str:
        message = f"DEAD glob {self.glob} matches no tracked file"
        if self.repair:
            message += f"; commit {self.commit} renamed the folder, and {self.repair} matches (--fix)"
        return message


class FolderRename(NamedTuple):
    commit: str
    old: str
    new: str


async def dead_globs(git: Git, items: Sequence[Item], tracked: Sequence[str]) -> list[DeadGlob]:
    dead = []
    for item in items:
        for glob in describe(item).globs:
            if not glob.startswith("!") and not matches_any([glob], tracked):
                dead.append(DeadGlob(item.name, item.main, glob))
    if not dead:
        return []
    renames = await _folder_renames(git)
    return [_with_repair(dead_glob, renames, tracked) for dead_glob in dead]


def apply_repair(store: TrialStore, dead: DeadGlob) -> bool:
    """Changes that glob in `paths`, and no other byte. False if it is spelled in a way that cannot be rewritten."""
    path = (store.top / dead.file).resolve()
    text = path.read_bytes().decode("utf-8", "surrogateescape")
    front_matter = FRONT_MATTER.match(text.removeprefix("\ufeff"))
    if not front_matter:
        return False
    entry = _PATHS_ENTRY.search(front_matter["yaml"])
    if not entry:
        return False

    old_entry = entry[0]
    whole_glob = _GLOB_START + re.escape(dead.glob) + _GLOB_END
    new_entry = re.sub(whole_glob, lambda _: dead.repair, old_entry)  # a function, so that backslashes stay as they are
    repaired = text.replace(old_entry, new_entry, 1).encode("utf-8", "surrogateescape")

    read_back = Item("repaired", "rule", {".claude/rules/repaired.md": repaired})
    if dead.repair not in describe(read_back).globs:
        return False
    write_whole(path, repaired)
    return True


async def _folder_renames(git: Git) -> list[FolderRename]:
    """The renames of folders in the recent history, oldest first."""
    if not await git.find_commit("HEAD"):
        return []
    log = await git.text("log", f"-{MOST_COMMITS}", *_LIST_RENAMES)

    # Each commit's hash is followed by three words for each renamed file: a status such as R100, and the two paths.
    words = iter(log.split("\0"))
    renames: list[FolderRename] = []
    commit = ""
    for word in words:
        word = word.strip()
        if word.startswith("R"):
            old_file = next(words)
            new_file = next(words)
            renames += _renames_implied(commit, old_file, new_file)
        else:
            commit = word
    newest_first = dict.fromkeys(renames)
    return list(reversed(newest_first))


def _renames_implied(commit: str, old_file: str, new_file: str) -> Iterator[FolderRename]:
    """A file that went from a/x/ to b/x/ suggests that a/x became b/x, and that a became b."""
    *old_folders, _ = old_file.split("/")
    *new_folders, _ = new_file.split("/")
    while old_folders and new_folders and old_folders != new_folders:
        yield FolderRename(commit, old="/".join(old_folders), new="/".join(new_folders))
        old_name = old_folders.pop()
        new_name = new_folders.pop()
        if old_name != new_name:
            return


def _with_repair(dead: DeadGlob, renames: Sequence[FolderRename], tracked: Sequence[str]) -> DeadGlob:
    """Adds the spelling that matches most files today, following a chain of renames if need be."""
    commit_by_spelling = {dead.glob: ""}
    for rename in renames:
        for glob in list(commit_by_spelling):
            renamed = _renamed_glob(glob, rename)
            if renamed:
                commit_by_spelling.setdefault(renamed, rename.commit)
    del commit_by_spelling[dead.glob]

    working = [glob for glob in commit_by_spelling if matches_any([glob], tracked)]
    if not working:
        return dead
    repair = max(working, key=lambda glob: _files_matched(glob, tracked))
    return replace(dead, repair=repair, commit=commit_by_spelling[repair])


def _renamed_glob(glob: str, rename: FolderRename) -> str | None:
    """The glob with the folder's new name, or None if it does not start with the old one."""
    if rename.old not in glob:  # saves compiling a pattern for each of many renames
        return None
    parts = re.fullmatch(rf"(?P<anchor>/|\*\*/|){re.escape(rename.old)}(?P<rest>/.*|)", glob)
    if not parts:
        return None
    return parts["anchor"] + rename.new + parts["rest"]


def _files_matched(glob: str, tracked: Sequence[str]) -> int:
    return sum(matches_any([glob], [path]) for path in tracked)
