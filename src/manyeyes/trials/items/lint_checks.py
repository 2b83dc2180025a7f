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
_BUILT_IN = """add-dir agents bug clear code-review compact config context cost doctor exit export help hooks init login
    logout loop mcp memory model permissions plan plugin resume review rewind run schedule security-review simplify
    skills status usage"""
_CITED = re.compile(
    r"`@?(?:\./)?([\w.-]{1,80}(?:/[\w.-]{1,80})+/?)(?::\d+)?`|\]\((?:\./)?([\w.-]{1,80}(?:/[\w.-]{1,80})*)(?:#[^)]*)?\)"
)


class Remark(NamedTuple):
    level: str  # "warning" or "error"
    subject: str  # an item's name, or a path
    text: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}"


def harness_errors(store: TrialStore, items: Sequence[Item]) -> Iterator[Remark]:
    skills = {item.name for item in items if item.kind == "skill"}
    for item in items:
        if item.kind == "rule" and item.name in skills:
            yield Remark("error", item.name, "both a skill and a rule have this name")
    for name in (*ITEM_FOLDERS, *store.config.instruction_files):
        yield from _bad_links(store.top, store.top / name, set())


def candidate_remarks(
    store: TrialStore, candidate: Item, live: Sequence[Item], replaces: Sequence[str]
) -> Iterator[Remark]:
    name, facts = candidate.name, describe(candidate)
    yield from (Remark("error", name, problem) for problem in facts.problems)
    yield from _bad_links(store.top, store.path("candidate", name), set())
    if facts.tier == "manual":
        yield Remark("error", name, "disable-model-invocation keeps the agent from ever loading it")
    for item in (item for item in live if item.name not in replaces):
        if {item.name, describe(item).declared_name} & {name, facts.declared_name}:
            yield Remark("error", name, f"a live {item.kind} has this name: rename it, or give --replace {item.name}")
        elif facts.globs and set(facts.globs) == set(describe(item).globs):
            yield Remark("warning", name, f"{item.name} has exactly these globs: consider merging the two")
    if (lines := len(candidate.text.splitlines())) > LONGEST_CANDIDATE:
        yield Remark("warning", name, f"it has {lines} lines: keep it under about {LONGEST_CANDIDATE}")


def unreachable(candidate: Item, base_paths: Sequence[str], patched_paths: Sequence[str]) -> Iterator[Remark]:
    """Writing a file offers a skill, but does not load a rule."""
    globs = describe(candidate).globs
    if globs and not covers(candidate, [*base_paths, *(patched_paths if candidate.kind == "skill" else ())]):
        hint = ", and creating a file loads no rule" if covers(candidate, patched_paths) else ""
        yield Remark("error", candidate.name, f"unreachable: no file of the tasks matches {', '.join(globs)}{hint}")


def name_clashes(top: Path, item: Item) -> Iterator[Remark]:
    user = claude_home()
    for name in dict.fromkeys((item.name, describe(item).declared_name)):
        commands = (top / COMMANDS / f"{name}.md", user / "commands" / f"{name}.md")
        if item.kind == "skill" and (name in _BUILT_IN.split() or any(map(os.path.exists, commands))):
            yield Remark("warning", item.name, f"the slash command /{name} has the same name")
        if any(map(os.path.exists, (user / "skills" / name / "SKILL.md", user / "rules" / f"{name}.md"))):
            yield Remark("warning", item.name, f"a user-level skill or rule is called {name} too")


def gone_paths(top: Path, item: Item, tracked: Sequence[str]) -> Iterator[Remark]:
    """Only what is plainly a path: `origin/main` and `text/html` are not."""
    folder = (top / item.main).parent
    for cited in dict.fromkeys(code or link for code, link in _CITED.findall(item.text)):
        first = cited.partition("/")[0]
        is_path = re.search(r"\.[A-Za-z]\w{0,4}$|/$", cited) and not re.search(r"\w\.(com|org|io|net|dev)$", first)
        if not (is_path or (top / first).is_dir()) or any(map(os.path.exists, (top / cited, folder / cited))):
            continue
        if not any(f"/{cited.rstrip('/')}/" in f"/{path}/" for path in (*item.files, *tracked)):
            yield Remark("warning", item.name, f"it cites {cited}, which is gone")


def nested_folders(tracked: Sequence[str]) -> Iterator[Remark]:
    nested = (found[0] for path in tracked if (found := re.match(r".+?/\.claude/skills(?=/)", path)))
    for folder in sorted(set(nested)):
        yield Remark("warning", folder, "nested skills load too, but trials neither measure nor count them")


def _bad_links(top: Path, path: Path, seen: set[Path]) -> Iterator[Remark]:
    real, name = Path(os.path.realpath(path)), path.relative_to(top).as_posix()
    if path.is_symlink() and not path.exists():
        yield Remark("error", name, "this link dangles")
    elif path.exists() and not real.is_relative_to(top):
        yield Remark("error", name, "a link leads out of the repository")
    elif real not in seen and path.is_dir():
        seen.add(real)
        for child in sorted(path.iterdir()):
            yield from _bad_links(top, child, seen)
