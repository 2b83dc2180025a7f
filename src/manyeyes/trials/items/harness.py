"""A harness is every item plus the instruction files, frozen as bytes."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.problems import bad_input, nearest
from manyeyes.trials.config import ITEM_FOLDERS
from manyeyes.trials.store import NAME, TrialStore
from manyeyes.trials.tasks.task import digest

Harness = Mapping[str, bytes]  # by path from the repository's top


class Item(NamedTuple):
    """A skill or a rule, with its files at the paths where it is, or would be, live."""

    name: str
    kind: str  # "skill" or "rule"
    files: Harness

    @property
    def main(self) -> str:
        return f".claude/skills/{self.name}/SKILL.md" if self.kind == "skill" else f".claude/rules/{self.name}.md"

    @property
    def text(self) -> str:
        return self.files[self.main].decode("utf-8-sig", "replace")

    @property
    def hash(self) -> str:
        return digest(self.files)


def read_harness(store: TrialStore) -> Harness:
    """Links inside the repository are read as files. The others are lint's to report."""
    names = (*ITEM_FOLDERS, *store.config.instruction_files)
    return {
        path.relative_to(store.top).as_posix(): path.read_bytes()
        for name in names
        for path in _files(store.top / name, store.top)
    }


def items_of(harness: Harness) -> list[Item]:
    items = []
    for path in sorted(harness):
        if path.startswith(".claude/skills/") and path.count("/") == 3 and path.endswith("/SKILL.md"):
            folder = path.removesuffix("SKILL.md")
            items.append(
                Item(path.split("/")[2], "skill", {p: data for p, data in harness.items() if p.startswith(folder)})
            )
        elif path.startswith(".claude/rules/") and path.endswith(".md"):
            items.append(Item(path.removeprefix(".claude/rules/").removesuffix(".md"), "rule", {path: harness[path]}))
    return items


def live_item(harness: Harness, name: str) -> Item:
    items = {item.name: item for item in items_of(harness)}
    if name not in items:
        raise bad_input(
            f"there is no live skill or rule '{name}'. {nearest(name, items)}", "`manyeyes trial lint` lists them."
        )
    return items[name]


def read_candidate(store: TrialStore, name: str) -> Item:
    if not NAME.fullmatch(name):
        raise bad_input(f"'{name}' is a malformed name", "Use lowercase letters, digits and hyphens.")
    folder = store.path("candidate", name)
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in _files(folder, store.top)}
    if ("SKILL.md" in files) == ("RULE.md" in files):
        detail = f"candidate {name} needs exactly one of SKILL.md and RULE.md"
        raise bad_input(detail, f"Write it as {folder.relative_to(store.top).as_posix()}/SKILL.md or RULE.md.")
    if "RULE.md" in files:
        return Item(name, "rule", {f".claude/rules/{name}.md": files["RULE.md"]})
    return Item(name, "skill", {f".claude/skills/{name}/{path}": data for path, data in files.items()})


def changed(harness: Harness, added: Item | None, removed: Sequence[Item]) -> Harness:
    gone = {path for item in removed for path in item.files}
    return {path: data for path, data in harness.items() if path not in gone} | dict(added.files if added else {})


def install(harness: Harness, folder: Path, instruction_files: Sequence[str]) -> None:
    """In place of whatever an old commit had."""
    for name in (*ITEM_FOLDERS, *instruction_files):
        remove_inside(folder, name)
    lay_over(harness, folder)


def lay_over(files: Mapping[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        path = remove_inside(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if data.startswith(b"#!"):
            path.chmod(0o755)


def remove_inside(folder: Path, name: str) -> Path:
    """Clears the way to a path, following no link that an agent may have put there."""
    path = folder
    for part in Path(name).parts:
        path = path / part
        if path.is_symlink() or path.is_file():
            path.unlink()
    if path.is_dir():
        shutil.rmtree(path)
    return path


def _files(path: Path, top: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(top) or real in above or path.name in ("__pycache__", ".git", ".DS_Store"):
        return
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            yield from _files(child, top, (*above, real))
