"""The working tree as an index of our own, so that the user's index and objects stay as they are."""

import os
import shutil
from pathlib import Path

from manyeyes.documents.diff import BINARY
from manyeyes.documents.diff_names import quote, shown
from manyeyes.documents.limits import MOST_INPUT
from manyeyes.documents.material import LeftOut
from manyeyes.workspace.blobs import SNIFFED_BYTES, check_huge
from manyeyes.workspace.git import Git
from manyeyes.workspace.path_filter import PathFilter

_SETTINGS = ("core.splitIndex=false", "core.safecrlf=false", "core.fsmonitor=false", f"core.hooksPath={os.devnull}")
_STATUS = ("status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
_FIELDS_BEFORE_NAME = {"1": 8, "u": 10, "?": 1}


async def snapshot(git: Git, scope: PathFilter, scratch: Path) -> tuple[Git, list[LeftOut]]:
    """A git in which everything uncommitted is staged, and the files that could not be."""
    names, left_out = [], []
    for entry in (await git.text(*_STATUS)).split("\0"):
        if entry[:1] not in _FIELDS_BEFORE_NAME:
            continue
        *fields, name = entry.split(" ", _FIELDS_BEFORE_NAME[entry[0]])
        if not scope.holds(name):
            continue
        submodule = fields[2] if fields[1:] and fields[2].startswith("S") else ""
        if obstacle := _obstacle(name, scope):
            left_out.append(obstacle)
            continue
        if submodule[2:].strip("."):
            left_out.append(LeftOut(shown(f"{name}/"), "uncommitted changes in a submodule; review them there", True))
        names.append(name)
    own = await _with_own_index(git, scratch)
    settings = (word for setting in _SETTINGS for word in ("-c", setting))
    # Names that are gone come first: a folder may have taken a file's place.
    names.sort(key=lambda name: (scope.top / name).is_file())
    listed = b"".join(os.fsencode(name) + b"\0" for name in names)
    await own.data(*settings, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listed)
    return own, left_out


async def _with_own_index(git: Git, scratch: Path) -> Git:
    index, objects = [git.folder / await git.text("rev-parse", "--git-path", name) for name in ("index", "objects")]
    if index.exists():
        shutil.copy2(index, scratch / "index")  # with its time, by which git tells which entries to distrust
    (scratch / "objects" / "info").mkdir(parents=True)
    (scratch / "objects" / "info" / "alternates").write_bytes(os.fsencode(quote(objects.as_posix())) + b"\n")
    return git.using(GIT_INDEX_FILE=str(scratch / "index"), GIT_OBJECT_DIRECTORY=str(scratch / "objects"))


def _obstacle(name: str, scope: PathFilter) -> LeftOut | None:
    path = scope.top / name
    if reason := scope.reason(name):
        return LeftOut(shown(name), reason)
    if name.endswith("/"):
        return LeftOut(shown(name), "another git repository")
    try:
        if path.is_symlink() or not path.is_file():
            return None
        with path.open("rb") as file:
            start = file.read(SNIFFED_BYTES)
        if (size := path.stat().st_size) > MOST_INPUT:
            check_huge(name, size, start)
            return LeftOut(shown(name), BINARY)
    except OSError as error:
        return LeftOut(shown(name), f"cannot be read: {error.strerror}", unread=True)
    return None
