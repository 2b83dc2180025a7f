"""The graveyard, and carrying an item's files between it, the candidates and the live folders."""

import itertools
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.files import write_whole
from manyeyes.core.problems import bad_input, nearest
from manyeyes.trials.items.harness import Item, lay_over
from manyeyes.trials.journal import today
from manyeyes.trials.store import TrialStore

REASON, OWN_REASON = "reason.txt", "reason.txt.own"  # a skill may have a file of that name itself


class Grave(NamedTuple):
    order: int  # among the graves of its name
    folder: Path
    name: str
    reason: str

    def item(self, name: str) -> Item:
        paths = (path for path in self.folder.rglob("*") if path.is_file() and not path.is_symlink())
        files = {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in paths}
        files = {REASON if path == OWN_REASON else path: data for path, data in files.items() if path != REASON}
        if "SKILL.md" in files:
            return Item(name, "skill", {f".claude/skills/{name}/{path}": data for path, data in files.items()})
        return Item(name, "rule", {f".claude/rules/{name}.md": files["RULE.md"]})


def slug(words: str) -> str:
    """A valid name for a candidate."""
    return re.sub(r"[^a-z0-9]+", "-", words.lower()).strip("-")[:56].strip("-") or "item"


def graves(store: TrialStore) -> list[Grave]:
    """Of the graves of one name, the latest is last."""
    found = []
    for folder in store.path("graveyard").glob("*"):
        if any((folder / main).is_file() for main in ("SKILL.md", "RULE.md")):
            text = (folder / REASON).read_text("utf-8-sig", "replace") if (folder / REASON).is_file() else ""
            said = dict(re.findall(r"^(name|order|reason): (.*?)\s*$", text, re.M))
            name, order = said.get("name", folder.name), said.get("order", "")
            stays_inside = all(part.strip(".") for part in re.split(r"[/\\:]", name))
            name = name if stays_inside else folder.name
            found.append(Grave(int(order) if order.isdecimal() else 0, folder, name, said.get("reason", "")))
    return sorted(found)


def find_grave(store: TrialStore, name: str) -> Grave:
    """An item's latest, or the dated entry of that name."""
    every = graves(store)
    found = [grave for grave in every if grave.name == name] or [grave for grave in every if grave.folder.name == name]
    if not found:
        close = nearest(name, [grave.name for grave in every]) if every else "It is empty."
        raise bad_input(f"'{name}' is not in the graveyard. {close}", "Name something that was buried.")
    return found[-1]


def live_path(store: TrialStore, item: Item) -> Path:
    main = store.top / item.main
    return main.parent if item.kind == "skill" else main


def inter(store: TrialStore, item: Item, source: Path, reason: str) -> Path:
    plain = item.name.replace("/", "-")
    names = itertools.chain([plain, f"{plain}-{today()}"], (f"{plain}-{today()}-{n}" for n in itertools.count(2)))
    folder = next(path for name in names if not os.path.lexists(path := store.path("graveyard", name)))
    order = 1 + max((grave.order for grave in graves(store) if grave.name == item.name), default=0)
    carry(item, source, folder)
    if (folder / REASON).exists():
        (folder / REASON).rename(folder / OWN_REASON)
    reason = " ".join(reason.split())
    write_whole(folder / REASON, f"name: {item.name}\ndate: {today()}\norder: {order}\nreason: {reason}\n")
    return folder


def exhume(grave: Grave, item: Item, target: Path) -> None:
    (grave.folder / REASON).unlink(missing_ok=True)
    if (grave.folder / OWN_REASON).exists():
        (grave.folder / OWN_REASON).rename(grave.folder / REASON)
    carry(item, grave.folder, target)


def carry(item: Item, source: Path, target: Path) -> None:
    """Each end is a folder, or a live rule's file. A link is carried as what it pointed to, which stays."""
    target.parent.mkdir(parents=True, exist_ok=True)
    files = _own_files(item)
    if item.kind == "rule" and target.suffix == ".md" and source.is_dir():
        write_whole(target, files["RULE.md"])
        (source if source.is_symlink() else source / "RULE.md").unlink()
        if source.exists() and not any(source.iterdir()):
            source.rmdir()
    elif source.is_symlink() or source.is_file():
        lay_over(files, target)
        source.unlink()
    else:
        linked = {name: data for name, data in files.items() if (source / name).resolve() != source.resolve() / name}
        shutil.move(source, target)
        lay_over(linked, target)


def _own_files(item: Item) -> Mapping[str, bytes]:
    if item.kind == "rule":
        return {"RULE.md": item.files[item.main]}
    return {path.removeprefix(f".claude/skills/{item.name}/"): data for path, data in item.files.items()}
