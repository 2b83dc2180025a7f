"""A throwaway copy of a repository, which shares nothing with the user's .git."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from manyeyes.workspace.git import Git

_NO_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_COUNT": "0"}
_NOBODY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "manyeyes"), ("EMAIL", "manyeyes@localhost"), ("DATE", "2000-01-01T00:00:00Z"))
}
_NO_UPKEEP = ("-c", "gc.auto=0", "-c", "maintenance.auto=false")
_EXACT_BYTES = "* -text -filter -ident -working-tree-encoding !diff\n"
_LITTER = "__pycache__/\n*.pyc\n.pytest_cache/\n"


class Sandbox:
    """`folder` is the copy, with a one-commit repository for the agent's use.

    Our own books are in another repository beside it, since whoever works in the copy can rewrite its .git.
    """

    def __init__(self, root: Path) -> None:
        self.root, self.folder, self.temp = root, root / "repo", root / "tmp"
        self._theirs = Git(self.folder, extra=_NO_CONFIG | _NOBODY)
        self._ours = self._theirs.using(GIT_DIR=str(root / "books"), GIT_WORK_TREE=str(self.folder))

    async def copy_working_files(self, repo: Git) -> None:
        """The tracked files as they are on disk, with their uncommitted edits. `repo` is at its top."""
        self._make_folders()
        for name in dict.fromkeys(filter(None, (await repo.text("ls-files", "-z")).split("\0"))):
            source = repo.folder / name
            if (source.is_file() or source.is_symlink()) and source.parent.resolve().is_relative_to(
                repo.folder.resolve()
            ):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, self.folder / name, follow_symlinks=False)
        self._drop_outward_links()

    async def copy_commit(self, repo: Git, commit: str, without: Sequence[str] = ()) -> None:
        """One commit's files and none of the history. `without` names files or folders to leave out."""
        self._make_folders()
        aside = repo.using(GIT_INDEX_FILE=str(self.root / "export-index"))
        await aside.text("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "read-tree", commit)
        prefixes = tuple(f"{name.rstrip('/')}/" for name in without)
        names = [
            name
            for name in (await aside.text("ls-files", "-z")).split("\0")
            if name and not f"{name}/".startswith(prefixes)
        ]
        await aside.text(
            "checkout-index", f"--prefix={self.folder}/", "-z", "--stdin", stdin=os.fsencode("\0".join(names))
        )
        (self.root / "export-index").unlink(missing_ok=True)
        self._drop_outward_links()

    async def seal(self) -> str:
        """Makes what is in the folder the starting point, and returns the id of its one commit."""
        books = self.folder / ".git"
        await self._theirs.text("init", "-q", "--template=", "--initial-branch=main")
        (books / "info").mkdir(exist_ok=True)
        (books / "info" / "attributes").write_text(_EXACT_BYTES)
        (books / "info" / "exclude").write_text(_LITTER)
        await self._theirs.text("add", "-A", "-f", ".")
        await self._theirs.text(*_NO_UPKEEP, "commit", "-q", "--allow-empty", "-m", "Starting point")
        shutil.copytree(books, self.root / "books", dirs_exist_ok=True)
        return await self._ours.text("rev-parse", "HEAD")

    async def diff(self) -> bytes:
        """Everything that changed since `seal`, as a patch; new files that .gitignore covers are not part of it."""
        await self._ours.text("add", "-A", ".")
        return await self._ours.data("diff", "--cached", "--binary", "--no-renames", "--no-ext-diff", "HEAD")

    async def changed(self) -> list[str]:
        await self._ours.text("add", "-A", ".")
        return list(
            filter(
                None,
                (await self._ours.text("diff", "--cached", "--name-only", "--no-renames", "-z", "HEAD")).split("\0"),
            )
        )

    async def apply(self, patch: bytes, *options: str) -> None:
        """Raises StopError if it does not apply."""
        await self._ours.text("apply", "--whitespace=nowarn", *options, stdin=patch)

    async def reset(self) -> None:
        await self._ours.text("reset", "-q", "--hard", "HEAD")
        await self._ours.text("clean", "-q", "-ffdx")

    def files(self) -> list[Path]:
        paths = (Path(folder, name) for folder, _, names in os.walk(self.folder) for name in names)
        return sorted(path for path in paths if ".git" not in path.relative_to(self.folder).parts)

    def remove(self) -> None:
        for folder, names, _ in os.walk(self.root):  # a build tool may have left folders read-only
            for path in (Path(folder, name) for name in names):
                if not path.is_symlink():
                    path.chmod(0o700)
        shutil.rmtree(self.root, ignore_errors=True)

    def _make_folders(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.folder.mkdir()
        self.temp.mkdir()

    def _drop_outward_links(self) -> None:
        inside = self.folder.resolve()
        for path in [
            Path(folder, name) for folder, subfolders, names in os.walk(self.folder) for name in (*subfolders, *names)
        ]:
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(inside):
                path.unlink()
