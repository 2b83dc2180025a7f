"""From git's list of changed files to material."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.wording import some_of
from manyeyes.documents.diff import BINARY, read_diff
from manyeyes.documents.diff_names import file_header, shown
from manyeyes.documents.exclude import Excluder
from manyeyes.documents.material import LeftOut, Material
from manyeyes.workspace.blobs import read_blobs
from manyeyes.workspace.git import Git
from manyeyes.workspace.hunks import Comparison
from manyeyes.workspace.path_filter import PathFilter

_ABSENT, _SUBMODULE = "000000", "160000"


class ChangedFile(NamedTuple):
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str
    status: str
    names: tuple[str, ...]  # its name, and after a rename its old name

    def header(self, *, hunks: bool) -> str:
        if self.old_mode == _ABSENT:
            facts = [f"new file mode {self.new_mode}"]
        elif self.new_mode == _ABSENT:
            facts = [f"deleted file mode {self.old_mode}"]
        elif self.old_mode != self.new_mode:
            facts = [f"old mode {self.old_mode}", f"new mode {self.new_mode}"]
        else:
            facts = [] if hunks else [f"index {self.old_id[:7]}..{self.new_id[:7]} {self.new_mode}"]
        return file_header(self.names[-1], self.names[0], facts, hunks=hunks)


async def list_changes(git: Git, compare: Sequence[str]) -> list[ChangedFile]:
    """`compare` is a plumbing command, which no setting of the user's reformats."""
    options = ("-r", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=none")
    words = iter((await git.text(compare[0], *options, *compare[1:], "--")).split("\0")[:-1])
    changes = []
    for word in words:
        old_mode, new_mode, old_id, new_id, status = word.removeprefix(":").split()
        names = [next(words) for _ in range(2 if status[0] in "RC" else 1)]
        changes.append(ChangedFile(old_mode, new_mode, old_id, new_id, status[0], tuple(reversed(names))))
    return changes


async def read_patch(git: Git, changes: Sequence[ChangedFile], scope: PathFilter, scratch: Path) -> Material:
    left_out, kept = [], {}
    for number, change in enumerate(changes):
        if reason := scope.reason(*change.names):
            left_out.append(LeftOut(shown(change.names[0]), reason))
        elif change.status == "U":
            left_out.append(LeftOut(shown(change.names[0]), "its merge conflict is not resolved", unread=True))
        else:
            kept[number] = change
    comparison = Comparison(git, scratch)
    binary = await _lay_out(git, kept, comparison)
    for number, change in list(kept.items()):
        if (number, "b") in binary or (change.status == "D" and (number, "a") in binary):
            comparison.drop(number)
            hidden = change.status != "A" and (number, "a") not in binary
            left_out.append(
                LeftOut(shown(kept.pop(number).names[0]), "text turned binary" if hidden else BINARY, hidden)
            )
    hunks = await comparison.hunks()
    text = "".join(change.header(hunks=number in hunks) + hunks.get(number, "") for number, change in kept.items())
    found = read_diff(text, Excluder()) or Material("")
    return replace(found, left_out=(*left_out, *found.left_out), notes=(*_notes(kept, hunks), *found.notes))


async def _lay_out(git: Git, changes: dict[int, ChangedFile], comparison: Comparison) -> set[tuple[int, str]]:
    """Gives the comparison both sides of each file, and returns the sides that are binary."""
    uses: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for number, change in changes.items():
        for side, mode, blob in (("a", change.old_mode, change.old_id), ("b", change.new_mode, change.new_id)):
            if mode == _SUBMODULE:
                comparison.put(number, change.names[0], side, f"Subproject commit {blob}\n")
            elif mode != _ABSENT and change.old_id != change.new_id:
                uses[blob].append((number, side))
    binary = set()
    async for blob, text in read_blobs(git, {blob: changes[sides[0][0]].names[0] for blob, sides in uses.items()}):
        for number, side in uses[blob]:
            if text is None:
                binary.add((number, side))
            else:
                comparison.put(number, changes[number].names[0], side, text)
    return binary


def _notes(changes: dict[int, ChangedFile], hunks: dict[int, str]) -> list[str]:
    unseen = (c for number, c in changes.items() if number not in hunks and c.status not in "AD")
    notes = {
        "Only line ends or the encoding changed in {}.": [c for c in unseen if c.old_id != c.new_id],
        "The commit id of the submodule {} is shown, and not its files.": [
            change for change in changes.values() if change.new_mode == _SUBMODULE
        ],
    }
    return [note.format(some_of([shown(c.names[0]) for c in found])) for note, found in notes.items() if found]
