"""What no patch may touch. It is asked when a change is made, and again when it is applied."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from manyeyes.documents.diff_names import names_in, shown

_GIT = re.compile(r"(?:\.git|git~\d)[. ]*(?::.*)?", re.IGNORECASE)  # with the names that Windows takes for it
_ENV = re.compile(r"\.envrc|\.env(?:\.(?!(?:example|sample|template|dist)$).*)?|.+\.env", re.IGNORECASE)


class PatchedFile(NamedTuple):
    path: str
    mode: str  # git's, after the change, or "deleted"
    added: list[str]


def patched_files(patch: str) -> list[PatchedFile]:
    """Of a patch that git wrote with --no-renames."""
    changes = []
    for section in re.split(r"(?m)^(?=diff --git )", patch)[1:]:
        head, _, body = section.partition("\n@@")
        modes = re.findall(r"(?m)^(?:new file mode|new mode|index \S+) (\d{6})$", head)
        modes += re.findall(r"(?m)^(deleted) file mode ", head)
        added = [line[1:] for line in body.split("\n") if line.startswith("+")]
        changes.append(PatchedFile(names_in(head.split("\n"))[0], "".join(modes[:1]), added))
    return changes


def is_env_file(name: str) -> bool:
    return bool(_ENV.fullmatch(name.rpartition("/")[2]))


def path_objection(name: str, top: Path) -> str:
    parts = re.split(r"[/\\]", name)
    if "\0" in name or ".." in parts or not parts[0] or re.match(r"~|[A-Za-z]:", name):
        return f"{shown(name)} is outside the repository"
    real = Path(os.path.realpath(top / name))
    if not real.is_relative_to(top.resolve()):
        return f"{shown(name)} leads out of the repository through a link"
    if any(map(_GIT.fullmatch, (*parts, *real.relative_to(top.resolve()).parts))):
        return f"{shown(name)} is inside .git"
    if is_env_file(parts[-1]) or is_env_file(real.name):
        return f"{shown(name)} is an environment file (env_modification is never automatic)"
    return ""


def patch_objection(patch: str, top: Path) -> str:
    for change in patched_files(patch):
        if objection := path_objection(change.path, top):
            return objection
        if change.mode == "160000":
            return f"{shown(change.path)} is another git repository"
        if change.mode == "120000" and not _stays_inside(change.path, "\n".join(change.added), top):
            return f"{shown(change.path)} is a link that leads out of the repository's own files"
    return ""


def _stays_inside(link: str, target: str, top: Path) -> bool:
    # `..` after a name depends on what that name is, and the same patch may make it a link.
    climbs_late = ".." in re.sub(r"^(?:\.\.(?:/|$))+", "", target).split("/")
    return not climbs_late and not path_objection(os.path.normpath(Path(link).parent / target), top)
