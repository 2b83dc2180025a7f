"""Git's ignore rules, read without running git."""

import re
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.patterns import lazy
from manyeyes.core.places import repository_around
from manyeyes.core.problems import bad_input
from manyeyes.documents.text import NotTextError, decode

# pathspec lets a rule that matches a folder decide for all below it. Git does not, as in `*`, `!*/`, `!*.py`.
_TOKEN = lazy(r"(?<![^/])\*\*(?:/|$)|\*+|\[[!^]?\]?[^\]]*\]|\\?.")
_WILDCARDS = {"**/": "(?:.*/)?", "?": "[^/]"}


class Rule(NamedTuple):
    base: int  # the length of its folder's path, with the slash
    pattern: re.Pattern[str]
    by_name: bool
    folders_only: bool
    ignores: bool


Rules = tuple[Rule, ...]  # the last one that matches decides


def is_ignored(rules: Rules, path: str, *, is_folder: bool) -> bool:
    name = path.rpartition("/")[2]
    for base, pattern, by_name, folders_only, ignores in reversed(rules):
        if (is_folder or not folders_only) and pattern.fullmatch(name if by_name else path[base:]):
            return ignores
    return False


def rules_above(folder: Path) -> Rules:
    """From the top of the repository; without one, from the working folder."""
    chain = [folder, *folder.parents]
    top = repository_around(folder) or Path.cwd()
    parents = chain[1 : chain.index(top) + 1] if top in chain else []
    return tuple(rule for parent in reversed(parents) for rule in rules_in(parent))


def rules_in(folder: Path) -> Rules:
    base = len(folder.as_posix().rstrip("/")) + 1
    lines = _lines(_git_folder(folder) / "info" / "exclude") + _lines(folder / ".gitignore")
    return tuple(rule for line in lines if (rule := _rule(line, base)))


def _git_folder(folder: Path) -> Path:
    """In a linked worktree or a submodule, .git is a file that points to it."""
    git = folder / ".git"
    if pointer := _lines(git):
        git = folder / pointer[0].removeprefix("gitdir:").strip()
        if common := _lines(git / "commondir"):
            git /= common[0]
    return git


def _lines(path: Path) -> list[str]:
    try:
        if not path.is_file() or path.is_symlink():
            return []
        return decode(path.read_bytes()).split("\n")
    except OSError:  # git too passes over an ignore file that it cannot open; the walk lists it as left out
        return []
    except NotTextError as error:  # git may still follow its rules, and what they hide must not be sent
        raise bad_input(f"cannot read {path}: {error}", "Save it as UTF-8 text.") from None


def _rule(line: str, base: int) -> Rule | None:
    glob = line.rstrip(" ")
    glob += " " if glob.endswith("\\") and glob != line else ""
    if not glob or glob.startswith("#"):
        return None
    body = glob.removeprefix("!").removesuffix("/")
    try:
        pattern = re.compile("".join(_translate(token) for token in _TOKEN.finditer(body.removeprefix("/"))), re.DOTALL)
    except re.error:  # such as [z-a], which matches nothing
        return None
    return Rule(base, pattern, "/" not in body, glob.endswith("/"), not glob.startswith("!"))


def _translate(found: re.Match[str]) -> str:
    token = found[0]
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    if token.startswith("*"):
        is_whole_end = token == "**" and found.end() == len(found.string) and found.string[-3:] in ("**", "/**")
        return ".+" if is_whole_end else "[^/]*"
    if token.startswith("[") and len(token) > 2:
        negated = token[1] in "!^"
        members = "-".join(map(re.escape, token[1 + negated : -1].split("-")))
        return f"(?!/)[{'^' * negated}{members}]"
    return re.escape(token[-1])
