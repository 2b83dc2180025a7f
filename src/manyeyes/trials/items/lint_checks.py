"""What can be wrong with items beyond their own front matter."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes.trials.config import ITEM_FOLDERS
from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import covers, describe
from manyeyes.trials.store import TrialStore
from manyeyes.workspace.claude_commands import COMMANDS, claude_home

LONGEST_CANDIDATE = 200  # lines

_BUILT_IN_COMMANDS = """
    add-dir agents bug clear code-review compact config context cost doctor exit export help hooks init login
    logout loop mcp memory model permissions plan plugin resume review rewind run schedule security-review simplify
    skills status usage
"""
_PATH_PART = r"[\w.-]{1,80}"
_PATH_IN_CODE = rf"`@?(?:\./)?(?P<code>{_PATH_PART}(?:/{_PATH_PART})+/?)(?::\d+)?`"  # `src/app.py:12`
_PATH_IN_LINK = rf"\]\((?:\./)?(?P<link>{_PATH_PART}(?:/{_PATH_PART})*)(?:#[^)]*)?\)"  # [text](notes.md#part)
_CITED_PATH = re.compile(f"{_PATH_IN_CODE}|{_PATH_IN_LINK}")
_ENDS_LIKE_A_PATH = re.compile(r"\.[A-Za-z]\w{0,4}$|/$")
_ENDS_LIKE_A_HOST = re.compile(r"\w\.(com|org|io|net|dev)$")
_NESTED_SKILLS_FOLDER = re.compile(r".+?/\.claude/skills(?=/)")


class LintRemark(NamedTuple):
    level: str  # "warning" or "error"
    subject: str  # an item's name, or a path
    text: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def harness_errors(store: TrialStore, items: Sequence[Item]) -> Iterator[LintRemark]:
    skill_names = {item.name for item in items if item.kind == "skill"}
    for item in items:
        if item.kind == "rule" and item.name in skill_names:
            yield LintRemark("error", item.name, "both a skill and a rule have this name")
    for name in (*ITEM_FOLDERS, *store.config.instruction_files):
        yield from _bad_links(store.top, store.top / name, visited=set())


def candidate_remarks(
    store: TrialStore, candidate: Item, live: Sequence[Item], replaces: Sequence[str]
) -> Iterator[LintRemark]:
    name = candidate.name
    description = describe(candidate)
    for problem in description.problems:
        yield LintRemark("error", name, problem)
    yield from _bad_links(store.top, store.path("candidate", name), visited=set())
    if description.tier == "manual":
        yield LintRemark("error", name, "disable-model-invocation keeps the agent from ever loading it")

    names = set(_names_of(candidate))
    globs = set(description.globs)
    for item in live:
        if item.name in replaces:
            continue
        if names.intersection(_names_of(item)):
            yield LintRemark(
                "error", name, f"a live {item.kind} has this name: rename it, or give --replace {item.name}"
            )
        elif globs and globs == set(describe(item).globs):
            yield LintRemark("warning", name, f"{item.name} has exactly these globs: consider merging the two")

    length = len(candidate.text.splitlines())
    if length > LONGEST_CANDIDATE:
        yield LintRemark("warning", name, f"it has {length} lines: keep it under about {LONGEST_CANDIDATE}")


def unreachable(candidate: Item, base_paths: Sequence[str], patched_paths: Sequence[str]) -> Iterator[LintRemark]:
    """An error if no task can load the candidate. Writing a file offers a skill, but does not load a rule."""
    globs = describe(candidate).globs
    if not globs or covers(candidate, base_paths):
        return
    covers_written_file = covers(candidate, patched_paths)
    if covers_written_file and candidate.kind == "skill":
        return

    text = f"unreachable: no file of the tasks matches {', '.join(globs)}"
    if covers_written_file:
        text += ", and creating a file loads no rule"
    yield LintRemark("error", candidate.name, text)


def name_clashes(top: Path, item: Item) -> Iterator[LintRemark]:
    user_folder = claude_home()
    for name in _names_of(item):
        if item.kind == "skill" and _is_slash_command(name, top, user_folder):
            yield LintRemark("warning", item.name, f"the slash command /{name} has the same name")
        user_skill = user_folder / "skills" / name / "SKILL.md"
        user_rule = user_folder / "rules" / f"{name}.md"
        if _any_exists(user_skill, user_rule):
            yield LintRemark("warning", item.name, f"a user-level skill or rule is called {name} too")


def gone_paths(top: Path, item: Item, tracked: Sequence[str]) -> Iterator[LintRemark]:
    """A warning for each path that the item cites and that leads nowhere."""
    item_folder = (top / item.main).parent
    known_files = (*item.files, *tracked)
    citations = [match["code"] or match["link"] for match in _CITED_PATH.finditer(item.text)]
    for cited in dict.fromkeys(citations):
        if not _is_plainly_a_path(cited, top):
            continue
        if _any_exists(top / cited, item_folder / cited):
            continue
        # It may be cited from some other folder.
        whole_parts = f"/{cited.rstrip('/')}/"
        if not any(whole_parts in f"/{path}/" for path in known_files):
            yield LintRemark("warning", item.name, f"it cites {cited}, which is gone")


def nested_folders(tracked: Sequence[str]) -> Iterator[LintRemark]:
    folders = set()
    for path in tracked:
        nested = _NESTED_SKILLS_FOLDER.match(path)
        if nested:
            folders.add(nested[0])
    for folder in sorted(folders):
        yield LintRemark("warning", folder, "nested skills load too, but trials neither measure nor count them")


def _names_of(item: Item) -> list[str]:
    """The name of its file or folder, and the one in its front matter if that differs."""
    declared_name = describe(item).declared_name
    if declared_name == item.name:
        return [item.name]
    return [item.name, declared_name]


def _is_slash_command(name: str, top: Path, user_folder: Path) -> bool:
    if name in _BUILT_IN_COMMANDS.split():
        return True
    file_name = f"{name}.md"
    return _any_exists(top / COMMANDS / file_name, user_folder / "commands" / file_name)


def _is_plainly_a_path(cited: str, top: Path) -> bool:
    """`origin/main`, `text/html` and `example.com/a.html` are not, unless there is such a folder."""
    first_part, _, _ = cited.partition("/")
    if _ENDS_LIKE_A_PATH.search(cited) and not _ENDS_LIKE_A_HOST.search(first_part):
        return True
    return (top / first_part).is_dir()


def _any_exists(*paths: Path) -> bool:
    # These names come from an item's text, and Path.exists raises for one that is too long.
    return any(map(os.path.exists, paths))


def _bad_links(top: Path, path: Path, visited: set[Path]) -> Iterator[LintRemark]:
    real = Path(os.path.realpath(path))
    name = path.relative_to(top).as_posix()
    if path.is_symlink() and not path.exists():
        yield LintRemark("error", name, "this link dangles")
    elif path.exists() and not real.is_relative_to(top):
        yield LintRemark("error", name, "a link leads out of the repository")
    elif real not in visited and path.is_dir():
        visited.add(real)
        for child in sorted(path.iterdir()):
            yield from _bad_links(top, child, visited)
