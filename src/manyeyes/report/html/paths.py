"""The report is sent to other people, so it does not say where things lie on the user's machine."""

import os
import re
from pathlib import PurePath

from manyeyes.core.patterns import lazy
from manyeyes.core.result import (
    Result,
)
from manyeyes.report.html.markup import text

_START = r"(?:(?<![\w.~/\\…])|(?<=file://)|(?<= [ab]))"  # the last for the header of a diff
_FOLDERS = lazy(r"(?<![\w.~/\\…:>)-])(?:[A-Za-z]:|\\)?(?:[/\\][^\s/\\'\"`,;:()]{1,255}){1,40}(?=[/\\]\S)")


def own_words(raw: str) -> str:
    """In a problem or a note, any absolute path is one of this machine: only its last name stays."""
    return _FOLDERS.sub("…", raw)


def private_folders(result: Result, root: str) -> dict[str, str]:
    """The folders that this round is known to have touched, each with what stands for it."""
    material = result.material
    named = [material.name, *material.files, *(entry.path for entry in material.left_out)]
    short: dict[str, str] = {}
    alike: dict[tuple[str, ...], list[PurePath]] = {}
    for path in map(PurePath, filter(os.path.isabs, named)):
        if len(path.parts) > 3:
            alike.setdefault(path.parts[:3], []).append(path.parent)
        elif path.name:
            short[str(path)] = f"…{os.sep}{path.name}"
    short |= {os.path.commonpath(parents): "…" for parents in alike.values()}
    if (folder := PurePath(result.folder or "")).is_absolute():
        short[str(folder)] = f"…{os.sep}{folder.name}"
    # A top folder such as /app or /root names nobody, and code often mentions it.
    ours = {root: "…", os.path.expanduser("~"): "~"}  # noqa: PTH111 (pathlib raises where there is no home)
    return short | {name: sign for name, sign in ours.items() if len(PurePath(name).parts) > 2}


def without(folders: dict[str, str], body: str) -> str:
    """Elsewhere only known folders go: a path such as /etc/hosts in the material is part of what was reviewed."""
    present = {text(folder): text(short) for folder, short in folders.items() if text(folder) in body}
    if not present:
        return body
    names = "|".join(map(re.escape, sorted(present, key=len, reverse=True)))
    return re.sub(rf"{_START}(?:{names})(?![\w-])", lambda found: present[found[0]], body)
