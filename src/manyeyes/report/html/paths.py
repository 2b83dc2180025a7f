"""The report is sent to other people, so it does not say where things lie on the user's machine."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePath

from markupsafe import Markup, escape

from manyeyes.core.patterns import lazy
from manyeyes.core.result import Result
from manyeyes.core.wording import printable

_TOP_PARTS = 3  # such as "/", "home" and "ann": paths that start alike have their common folder hidden

_PATH_START = r"(?:(?<![\w.~/\\…])|(?<=file://)|(?<= [ab]))"  # the last for the header of a diff
_PATH_END = r"(?![\w-])"
_FOLDERS_OF_A_PATH = lazy(
    r"""
    (?<![\w.~/\\…:>)-])                       # not inside a word, a relative path or a URL
    (?:[A-Za-z]:|\\)?                         # a drive, or the start of a network share
    (?:[/\\][^\s/\\'"`,;:()]{1,255}){1,40}    # the folders
    (?=[/\\]\S)                               # the last name, which stays
    """,
    re.VERBOSE,
)


def without_paths(text: str) -> str:
    """For a problem or a note, where any absolute path is one of this machine: only its last name stays."""
    return _FOLDERS_OF_A_PATH.sub("…", text)


def private_folders(result: Result, root: str) -> dict[str, str]:
    """The folders that this round is known to have touched, each with what stands for it."""
    stand_ins = _folders_of_the_material(result)

    round_folder = PurePath(result.folder or "")
    if round_folder.is_absolute():
        stand_ins[str(round_folder)] = f"…{os.sep}{round_folder.name}"

    home = os.path.expanduser("~")  # noqa: PTH111 (pathlib raises where there is no home)
    for folder, stand_in in ((root, "…"), (home, "~")):
        # A top folder such as /app or /root names nobody, and code often mentions it.
        if len(PurePath(folder).parts) >= _TOP_PARTS:
            stand_ins[folder] = stand_in
    return stand_ins


def _folders_of_the_material(result: Result) -> dict[str, str]:
    material = result.material
    names = [material.name, *material.files]
    names += [file.path for file in material.left_out]

    stand_ins = {}
    parents_by_top = defaultdict(list)
    for name in names:
        if not os.path.isabs(name):  # noqa: PTH117 (on Windows, pathlib also demands a drive)
            continue
        path = PurePath(name)
        if len(path.parts) > _TOP_PARTS:
            parents_by_top[path.parts[:_TOP_PARTS]].append(path.parent)
        elif path.name:
            stand_ins[str(path)] = f"…{os.sep}{path.name}"
    for parents in parents_by_top.values():
        stand_ins[os.path.commonpath(parents)] = "…"
    return stand_ins


def hide_folders(html: Markup, stand_ins: Mapping[str, str]) -> Markup:
    """Only known folders go: a path such as /etc/hosts in the material is part of what was reviewed."""
    page = str(html)
    present = {}
    for folder, stand_in in stand_ins.items():
        as_printed = _as_printed(folder)
        if as_printed in page:
            present[as_printed] = _as_printed(stand_in)
    if not present:
        return html

    longest_first = sorted(present, key=len, reverse=True)
    any_folder = "|".join(map(re.escape, longest_first))
    hidden = re.sub(f"{_PATH_START}(?:{any_folder}){_PATH_END}", lambda found: present[found[0]], page)
    return Markup(hidden)


def _as_printed(text: str) -> str:
    return str(escape(printable(text)))
