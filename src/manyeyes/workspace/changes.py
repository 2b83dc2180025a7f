"""A repository's changes as material."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from manyeyes.core.problems import bad_input
from manyeyes.core.wording import some_of
from manyeyes.documents.diff_names import shown
from manyeyes.documents.material import LeftOut, Material
from manyeyes.workspace.git import Git
from manyeyes.workspace.patch import list_changes, read_patch
from manyeyes.workspace.path_filter import PathFilter
from manyeyes.workspace.snapshot import snapshot

_INDEX = ("diff-index", "--cached", "--ita-invisible-in-index")
_DEEPEN = "In a shallow clone, run `git fetch --unshallow` (`fetch-depth: 0` in GitHub Actions)."


class _Span(NamedTuple):
    name: str
    compare: tuple[str, ...]  # git's command for it
    notes: tuple[str, ...] = ()


async def read_changes(
    folder: Path,
    *,
    uncommitted: bool = False,
    staged: bool = False,
    base: str | None = None,
    commit: str | None = None,
    paths: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Material:
    git = Git(folder, extra=_located(os.environ) if folder.resolve() == Path.cwd() else None)
    found = await collect_changes(
        git, uncommitted=uncommitted, staged=staged, base=base, commit=commit, paths=paths, exclude=exclude
    )
    return reviewable(found)


async def collect_changes(
    git: Git,
    *,
    uncommitted: bool = False,
    staged: bool = False,
    base: str | None = None,
    commit: str | None = None,
    paths: Sequence[str] = (),
    exclude: Sequence[str] = (),
) -> Material:
    """Like `read_changes`, but a change with nothing to review is material without pieces."""
    if sum((uncommitted, staged, base is not None, commit is not None)) != 1:
        raise bad_input("give one of --uncommitted, --staged, --base and --commit")
    scope = PathFilter(await git.top(), git.folder, paths, exclude)
    git = git.at(scope.top)
    left_out: list[LeftOut] = []
    with TemporaryDirectory(prefix="manyeyes-") as scratch:
        if base is not None:
            span = await _branch(git, base)
        elif commit is not None:
            span = await (_range(git, commit) if ".." in commit else _commit(git, commit))
        else:
            span = await _index(git, "staged" if staged else "uncommitted")
        if uncommitted:
            git, left_out = await snapshot(git, scope, Path(scratch))
        seen = {entry.path for entry in left_out}
        changes = [change for change in await list_changes(git, span.compare) if scope.holds(*change.names)]
        scope.check_paths()
        found = await read_patch(git, [c for c in changes if shown(c.names[0]) not in seen], scope, Path(scratch))
    name = span.name + (f" in {shown(some_of(paths))}" if paths else "")
    return replace(found, name=name, left_out=(*found.left_out, *left_out), notes=(*span.notes, *found.notes))


def reviewable(material: Material) -> Material:
    if material.pieces:
        return material
    if material.left_out:
        files = some_of([f"{entry.path} ({entry.reason})" for entry in material.left_out])
        detail = f"nothing to review: every file of {material.name} is left out: {files}"
        raise bad_input(detail, "Choose other changes, or name a file by itself.")
    fix = " ".join(material.notes) or "Choose other changes; `git status` and `git log` show what there is."
    raise bad_input(f"nothing to review: the diff of {material.name} is empty", fix)


def _located(environ: Mapping[str, str]) -> dict[str, str]:
    """Where git tells a hook to look: during `git commit -a`, what is staged is in an index of its own."""
    found = {name: str(Path(environ[name]).absolute()) for name in ("GIT_DIR", "GIT_WORK_TREE") if environ.get(name)}
    return found | {name: environ[name] for name in ("GIT_INDEX_FILE",) if environ.get(name)}


async def _index(git: Git, kind: str) -> _Span:
    if head := await git.find_commit("HEAD"):
        return _Span(f"{kind} changes on {head[:12]}", (*_INDEX, head))
    return _Span(f"{kind} changes before the first commit", (*_INDEX, await git.empty_tree()))


async def _branch(git: Git, base: str) -> _Span:
    span = await _since_fork(git, base, "HEAD", f"changes since {base}")
    status = await git.attempt("status", "--porcelain", "--untracked-files=normal")
    return span._replace(
        notes=("Uncommitted changes are not included; --uncommitted reads them.",) * bool(status.stdout)
    )


async def _range(git: Git, text: str) -> _Span:
    start, end = re.split(r"\.{2,3}", text, maxsplit=1)
    return await _since_fork(git, start or "HEAD", end or "HEAD", f"commits {text}")


async def _since_fork(git: Git, start: str, end: str, name: str) -> _Span:
    old, new = await git.commit(start), await git.commit(end)
    found = await git.attempt("merge-base", old, new)
    if found.exit_code == 1:
        raise bad_input(f"{start} and {end} have no commit in common", _DEEPEN)
    if found.exit_code != 0:
        raise git.failure(found)
    fork = found.stdout.decode().strip()
    return _Span(f"{name} ({fork[:12]}..{new[:12]})", ("diff-tree", fork, new))


async def _commit(git: Git, ref: str) -> _Span:
    new = await git.commit(ref)
    # Read from the object: in a shallow clone, git shows the oldest commit as if it had added every file.
    parents = re.findall(r"(?m)^parent (\w+)$", (await git.text("cat-file", "commit", new)).partition("\n\n")[0])
    if parents and not await git.find_commit(parents[0]):
        raise bad_input(f"the parent of commit {new[:12]} is not in this clone", _DEEPEN)
    old = parents[0] if parents else await git.empty_tree()
    name = f"merge {new[:12]} against its first parent {old[:12]}" if parents[1:] else f"commit {new[:12]}"
    return _Span(name, ("diff-tree", old, new))
