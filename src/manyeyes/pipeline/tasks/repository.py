"""Finds the repository that a task is for."""

import re
from pathlib import Path

from manyeyes.core.problems import StopError, bad_input
from manyeyes.workspace.git import Git


async def top_of(folder: Path) -> Path | None:
    """The top of the working tree that holds this folder, if there is one."""
    try:
        top = await Git(folder).text("rev-parse", "--show-toplevel")
    except StopError:
        return None
    return Path(top).resolve()


async def working_tree(repo: str) -> Path:
    """`repo` is a folder, or owner/repo for a task that runs only inside a clone of that repository."""
    if not Path(repo).is_absolute():
        return await _clone_here(repo)

    top = await top_of(Path(repo))
    if not top:
        detail = f"{repo} is not in a git working tree, or git cannot read it"
        raise bad_input(detail, "Run it inside a repository where `git status` works.")
    return top


async def _clone_here(repo: str) -> Path:
    top = await top_of(Path.cwd())
    if top:
        remotes = await Git(top).text("remote", "-v")
        if re.search(rf"(?i)[:/]{re.escape(repo)}(?:\.git)?/?\s", remotes):
            return top
    raise bad_input(f"the task is for {repo}, and this folder is not a clone of it", "Run it inside a clone.")
