"""`manyeyes skill`: a short skill, put where each agent CLI looks for one."""

import contextlib
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from manyeyes.core.files import backup_path, write_whole
from manyeyes.core.launcher import launcher
from manyeyes.core.problems import bad_input, nearest, stop_on_disk_error
from manyeyes.core.stamps import fingerprint
from manyeyes.documents.presets import read_preset

_SEAL = re.compile(r"\n<!-- manyeyes skill ([0-9a-f]{12}) -->\n\Z")


def skill_files(agents: Sequence[str]) -> dict[str, Path]:
    home, setting = Path.home(), os.environ.get
    folders = {  # not the shared ~/.agents, where gemini would find a second copy and warn of it
        "claude": Path(setting("CLAUDE_CONFIG_DIR") or home / ".claude"),
        "codex": Path(setting("CODEX_HOME") or home / ".codex"),
        "gemini": Path(setting("GEMINI_CLI_HOME") or home) / ".gemini",
        "opencode": Path(setting("XDG_CONFIG_HOME") or home / ".config") / "opencode",
    }
    for name in agents:
        if name not in folders:
            raise bad_input(f"there is no skill for '{name}'. {nearest(name, folders)}")
    return {name: folders[name] / "skills" / "manyeyes" / "SKILL.md" for name in agents or folders}


def skill_text() -> str:
    """With an absolute command, since an agent's shell has not activated the user's environment."""
    text = read_preset("shared/skill").replace("{manyeyes}", shlex.join(launcher()))
    return f"{text}\n<!-- manyeyes skill {fingerprint(text, 12)} -->\n"


def install(agents: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    text = skill_text()
    for name, path in skill_files(agents).items():
        with _changing(path):
            kept = _keep_edits(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, text)
        yield name, str(path), f"installed{kept}"


def uninstall(agents: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    for name, path in skill_files(agents).items():
        with _changing(path):
            present, kept = path.exists(), _keep_edits(path)
            path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # it holds files of the user's
            path.parent.rmdir()
        yield name, str(path), f"removed{kept}" if present else "was not installed"


def _keep_edits(path: Path) -> str:
    if not path.exists():
        return ""
    text = path.read_text("utf-8", "replace")
    if (seal := _SEAL.search(text)) and seal[1] == fingerprint(text[: seal.start()], 12):
        return ""
    backup = path.rename(backup_path(path))
    return f"; your version is kept as {backup.name}"


def _changing(path: Path) -> contextlib.AbstractContextManager[None]:
    return stop_on_disk_error(f"cannot change {path}", "Check that folder's permissions.")
