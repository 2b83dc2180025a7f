"""`manyeyes skill`: puts a short skill where each agent CLI looks for one."""

import contextlib
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.files import backup_path, write_whole
from manyeyes.core.launcher import launcher
from manyeyes.core.problems import bad_input, nearest, stop_on_disk_error
from manyeyes.core.stamps import fingerprint
from manyeyes.documents.presets import read_preset

# The last line holds a hash of all before it, by which we can tell whether the user has edited the file.
_SEAL = re.compile(r"\n<!-- manyeyes skill ([0-9a-f]{12}) -->\n\Z")
_SEAL_LENGTH = 12


class SkillChange(NamedTuple):
    """What was done for one agent. These are the fields that --json prints."""

    agent: str
    path: str
    state: str


def install(agents: Sequence[str]) -> list[SkillChange]:
    text = _skill_text()
    changes = []
    for agent, path in _skill_files(agents).items():
        with _changing(path):
            backup = _back_up_if_edited(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, text)
        changes.append(_change(agent, path, "installed", backup))
    return changes


def uninstall(agents: Sequence[str]) -> list[SkillChange]:
    changes = []
    for agent, path in _skill_files(agents).items():
        with _changing(path):
            state = "removed" if path.exists() else "was not installed"
            backup = _back_up_if_edited(path)
            path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # the folder stays if it holds files of the user's
            path.parent.rmdir()
        changes.append(_change(agent, path, state, backup))
    return changes


def _skill_files(agents: Sequence[str]) -> dict[str, Path]:
    """Where each of these agents looks for the skill. Naming no agent means all of them."""
    home = Path.home()
    # The shared ~/.agents is not used, since gemini would find a second copy there and warn of it.
    folders = {
        "claude": _folder_from("CLAUDE_CONFIG_DIR", otherwise=home / ".claude"),
        "codex": _folder_from("CODEX_HOME", otherwise=home / ".codex"),
        "gemini": _folder_from("GEMINI_CLI_HOME", otherwise=home) / ".gemini",
        "opencode": _folder_from("XDG_CONFIG_HOME", otherwise=home / ".config") / "opencode",
    }
    files = {}
    for agent in agents or folders:
        if agent not in folders:
            raise bad_input(f"there is no skill for '{agent}'. {nearest(agent, folders)}")
        files[agent] = folders[agent] / "skills/manyeyes/SKILL.md"
    return files


def _folder_from(variable: str, *, otherwise: Path) -> Path:
    return Path(os.environ.get(variable) or otherwise)


def _skill_text() -> str:
    """The skill gives our absolute path, since an agent's shell has not activated the user's environment."""
    command = shlex.join(launcher())
    text = read_preset("shared/skill").replace("{manyeyes}", command)
    seal = fingerprint(text, _SEAL_LENGTH)
    return f"{text}\n<!-- manyeyes skill {seal} -->\n"


def _back_up_if_edited(path: Path) -> Path | None:
    if not path.exists():
        return None
    text = path.read_text("utf-8", "replace")
    if _is_unedited(text):
        return None
    return path.rename(backup_path(path))


def _is_unedited(text: str) -> bool:
    seal = _SEAL.search(text)
    if not seal:
        return False
    sealed_text = text[: seal.start()]
    return seal[1] == fingerprint(sealed_text, _SEAL_LENGTH)


def _change(agent: str, path: Path, state: str, backup: Path | None) -> SkillChange:
    if backup:
        state += f"; your version is kept as {backup.name}"
    return SkillChange(agent, str(path), state)


def _changing(path: Path) -> contextlib.AbstractContextManager[None]:
    return stop_on_disk_error(f"cannot change {path}", "Check that folder's permissions.")
