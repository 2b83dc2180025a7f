"""The slash commands that we install in a repository. A stamp on each tells an old copy from an edited one."""

import itertools
import os
import re
from pathlib import Path

from manyeyes.core.files import write_whole
from manyeyes.core.places import expand, repository_around, shipped
from manyeyes.core.stamps import fingerprint

COMMANDS = ".claude/commands"
_STAMP = re.compile(r"\n<!-- manyeyes ([0-9a-f]{12}) -->\n")


def claude_home() -> Path:
    return expand(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def install_commands(top: Path) -> dict[str, str]:
    """What happened to each: installed, current, updated, or where the user's own version went."""
    outcomes = {}
    for name, text in _shipped().items():
        path = top / COMMANDS / f"{name}.md"
        present, wanted = _read(path), f"{text}\n<!-- manyeyes {_hash(text)} -->\n"
        if present == wanted:
            outcomes[name] = "current"
            continue
        if present is None:
            outcomes[name] = "installed"
        elif _stamp(present) == _hash(_STAMP.sub("", present)):
            outcomes[name] = "updated"
        else:
            outcomes[name] = f"updated; yours is kept as {_back_up(path).relative_to(top).as_posix()}"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, wanted)
    return outcomes


def outdated_commands(top: Path) -> list[str]:
    """Those that another version of ours wrote. One that is missing, or not ours, is the user's choice."""
    stamps = {name: _stamp(_read(top / COMMANDS / f"{name}.md") or "") for name in _shipped()}
    return [name for name, text in _shipped().items() if stamps[name] not in ("", _hash(text))]


def outdated_rows(folder: Path) -> list[tuple[str, ...]]:
    """For doctor, about the repository around `folder`."""
    top = repository_around(folder) or folder
    try:
        return [(f"/{name}", "out of date: run `manyeyes trial init`") for name in outdated_commands(top)]
    except OSError as error:
        return [(COMMANDS, f"cannot be read: {error.strerror}")]


def _shipped() -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in sorted(shipped("presets/trials/commands").glob("*.md"))}


def _read(path: Path) -> str | None:
    """Line ends are git's to change."""
    return path.read_text("utf-8-sig", "replace") if path.is_file() else None


def _hash(text: str) -> str:
    return fingerprint(text, 12)


def _stamp(text: str) -> str:
    return found[1] if (found := _STAMP.search(text)) else ""


def _back_up(path: Path) -> Path:
    """Not named *.md, which would make it a command."""
    names = (path.with_name(f"{path.name}.bak{number if number > 1 else ''}") for number in itertools.count(1))
    return path.rename(next(name for name in names if not os.path.lexists(name)))
