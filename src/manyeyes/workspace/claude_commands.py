"""The slash commands that we install in a repository. A stamp on each tells an old copy from an edited one."""

import os
import re
from pathlib import Path

from manyeyes.core.files import write_whole
from manyeyes.core.places import expand, repository_around, shipped
from manyeyes.core.stamps import fingerprint

COMMANDS = ".claude/commands"
_STAMP_CHARS = 12
_STAMP_LINE = re.compile(rf"\n<!-- manyeyes ([0-9a-f]{{{_STAMP_CHARS}}}) -->\n")


def claude_home() -> Path:
    return expand(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def install_commands(top: Path) -> dict[str, str]:
    """Says what happened to each command: installed, current, updated, or where the user's own version went."""
    outcomes = {}
    for name, text in _shipped_commands().items():
        path = _command_path(top, name)
        present = _read(path)
        stamped = f"{text}\n<!-- manyeyes {_stamp_for(text)} -->\n"
        if present == stamped:
            outcomes[name] = "current"
            continue

        if present is None:
            outcomes[name] = "installed"
        elif _is_unedited(present):
            outcomes[name] = "updated"
        else:
            backup = _move_aside(path).relative_to(top)
            outcomes[name] = f"updated; yours is kept as {backup.as_posix()}"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, stamped)
    return outcomes


def outdated_rows(folder: Path) -> list[tuple[str, ...]]:
    """Doctor's rows for the commands that another version of ours wrote in the repository around `folder`."""
    top = repository_around(folder) or folder
    rows: list[tuple[str, ...]] = []
    try:
        for name, text in _shipped_commands().items():
            present = _read(_command_path(top, name))
            stamp = _stamp_in(present or "")
            # A command that is missing, or is not ours, is the user's choice.
            if stamp and stamp != _stamp_for(text):
                rows.append((f"/{name}", "out of date: run `manyeyes trial init`"))
    except OSError as error:
        return [(COMMANDS, f"cannot be read: {error.strerror}")]
    return rows


def _shipped_commands() -> dict[str, str]:
    """The text of each command, by its name."""
    paths = sorted(shipped("presets/trials/commands").glob("*.md"))
    return {path.stem: path.read_text("utf-8") for path in paths}


def _command_path(top: Path, name: str) -> Path:
    return top / COMMANDS / f"{name}.md"


def _read(path: Path) -> str | None:
    """Line ends are git's to change."""
    return path.read_text("utf-8-sig", "replace") if path.is_file() else None


def _stamp_for(text: str) -> str:
    return fingerprint(text, _STAMP_CHARS)


def _stamp_in(installed: str) -> str | None:
    found = _STAMP_LINE.search(installed)
    return found[1] if found else None


def _is_unedited(installed: str) -> bool:
    """Whether the text is still what its stamp was made for."""
    text = _STAMP_LINE.sub("", installed)
    return _stamp_in(installed) == _stamp_for(text)


def _move_aside(path: Path) -> Path:
    """The backup is not named *.md, which would make it a command."""
    backup = path.with_name(f"{path.name}.bak")
    number = 1
    while os.path.lexists(backup):
        number += 1
        backup = path.with_name(f"{path.name}.bak{number}")
    return path.rename(backup)
