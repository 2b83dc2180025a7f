"""From git's list of changed files to material."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
from manyeyes.workspace.hunks import NEW, OLD, Comparison
from manyeyes.workspace.path_filter import PathFilter

_ABSENT_MODE = "000000"
_SUBMODULE_MODE = "160000"

# Git's letters for what happened to a file.
_ADDED = "A"
_COPIED = "C"
_DELETED = "D"
_RENAMED = "R"
_UNMERGED = "U"


class ChangedFile(NamedTuple):
    name: str
    old_name: str  # the same, unless it was renamed or copied
    status: str
    old_mode: str
    new_mode: str
    old_id: str
    new_id: str

    @property
    def content_changed(self) -> bool:
        return self.old_id != self.new_id

    def header(self, *, hunks: bool) -> str:
        """The lines that open this file's part of a diff."""
        if self.old_mode == _ABSENT_MODE:
            facts = [f"new file mode {self.new_mode}"]
        elif self.new_mode == _ABSENT_MODE:
            facts = [f"deleted file mode {self.old_mode}"]
        elif self.old_mode != self.new_mode:
            facts = [f"old mode {self.old_mode}", f"new mode {self.new_mode}"]
        elif hunks:
            facts = []
        else:
            facts = [f"index {self.old_id[:7]}..{self.new_id[:7]} {self.new_mode}"]
        return file_header(self.old_name, self.name, facts, hunks=hunks)


class _FileSide(NamedTuple):
    """The old or the new version of a file in a comparison."""

    number: int
    side: str


async def list_changed_files(git: Git, diff_command: Sequence[str]) -> list[ChangedFile]:
    """`diff_command` is a plumbing command, which no setting of the user's reformats."""
    command, *arguments = diff_command
    options = ("-r", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=none")
    listing = await git.text(command, *options, *arguments, "--")

    # Each file has a summary and then one or two names, and each of these fields ends in a NUL.
    fields = iter(listing.split("\0")[:-1])
    files = []
    for summary in fields:
        old_mode, new_mode, old_id, new_id, status_and_score = summary.removeprefix(":").split()
        status = status_and_score[0]
        old_name = next(fields)
        name = next(fields) if status in (_RENAMED, _COPIED) else old_name
        file = ChangedFile(
            name=name,
            old_name=old_name,
            status=status,
            old_mode=old_mode,
            new_mode=new_mode,
            old_id=old_id,
            new_id=new_id,
        )
        files.append(file)
    return files


async def read_patch(git: Git, files: Sequence[ChangedFile], path_filter: PathFilter, scratch: Path) -> Material:
    left_out = []
    wanted = {}  # by their numbers in the comparison
    for number, file in enumerate(files):
        reason = path_filter.exclusion_reason(file.name, file.old_name)
        if reason:
            left_out.append(LeftOut(shown(file.name), reason))
        elif file.status == _UNMERGED:
            left_out.append(LeftOut(shown(file.name), "its merge conflict is not resolved", unread=True))
        else:
            wanted[number] = file

    comparison = Comparison(git, scratch)
    binary_sides = await _fill_comparison(git, wanted, comparison)
    text_files = {}
    for number, file in wanted.items():
        binary = _left_out_as_binary(
            file,
            was_binary=_FileSide(number, OLD) in binary_sides,
            is_binary=_FileSide(number, NEW) in binary_sides,
        )
        if binary:
            comparison.drop(number)
            left_out.append(binary)
        else:
            text_files[number] = file

    hunks = await comparison.hunks()
    material = read_diff(_unified_diff(text_files, hunks), Excluder()) or Material("")
    return replace(
        material,
        left_out=(*left_out, *material.left_out),
        notes=(*_notes(text_files, hunks), *material.notes),
    )


async def _fill_comparison(git: Git, files: Mapping[int, ChangedFile], comparison: Comparison) -> set[_FileSide]:
    """Gives the comparison both sides of each file, and returns the sides that are binary."""
    sides_of_blob: dict[str, list[_FileSide]] = defaultdict(list)
    name_of_blob: dict[str, str] = {}
    for number, file in files.items():
        for side, mode, object_id in ((OLD, file.old_mode, file.old_id), (NEW, file.new_mode, file.new_id)):
            if mode == _SUBMODULE_MODE:
                comparison.put(number, file.name, side, f"Subproject commit {object_id}\n")
            elif mode != _ABSENT_MODE and file.content_changed:
                sides_of_blob[object_id].append(_FileSide(number, side))
                name_of_blob.setdefault(object_id, file.name)

    binary_sides: set[_FileSide] = set()
    async for blob, text in read_blobs(git, name_of_blob):
        if text is None:
            binary_sides.update(sides_of_blob[blob])
            continue
        for number, side in sides_of_blob[blob]:
            comparison.put(number, files[number].name, side, text)
    return binary_sides


def _left_out_as_binary(file: ChangedFile, *, was_binary: bool, is_binary: bool) -> LeftOut | None:
    """None for a file that can be read. Text that turned binary is unread, since that could hide a change."""
    if is_binary and not was_binary and file.status != _ADDED:
        return LeftOut(shown(file.name), "text turned binary", unread=True)
    if is_binary or (was_binary and file.status == _DELETED):
        return LeftOut(shown(file.name), BINARY)
    return None


def _unified_diff(files: Mapping[int, ChangedFile], hunks: Mapping[int, str]) -> str:
    parts = []
    for number, file in files.items():
        parts.append(file.header(hunks=number in hunks))
        parts.append(hunks.get(number, ""))
    return "".join(parts)


def _notes(files: Mapping[int, ChangedFile], hunks: Mapping[int, str]) -> list[str]:
    """Tells of the changes that the hunks do not show."""
    same_text = []
    submodules = []
    for number, file in files.items():
        was_edited = file.content_changed and file.status not in (_ADDED, _DELETED)
        if was_edited and number not in hunks:
            same_text.append(shown(file.name))
        if file.new_mode == _SUBMODULE_MODE:
            submodules.append(shown(file.name))

    notes = []
    if same_text:
        notes.append(f"Only line ends or the encoding changed in {some_of(same_text)}.")
    if submodules:
        notes.append(f"The commit id of the submodule {some_of(submodules)} is shown, and not its files.")
    return notes
