"""`pipeline hooks install` and `uninstall`."""

import os
import shlex
import sys
from pathlib import Path

import manyeyes
from manyeyes.core.lookup import Json
from manyeyes.core.places import home, repository_around
from manyeyes.core.problems import StopError, bad_input
from manyeyes.core.wording import columns
from manyeyes.record.console import Console
from manyeyes.workspace.claude_settings import LOCAL_SETTINGS, Hook, read_settings, set_hooks
from manyeyes.workspace.git import Git

MARK = "-m manyeyes.pipeline.hooks"
SECONDS = 5
_EVENTS = {  # matcher, whether it runs in the background, purpose
    "SessionStart": ("", False, "gives a snapshot of the repository"),
    "PreToolUse": ("Bash", False, "blocks dangerous commands"),
    "PostToolUseFailure": ("Bash", True, "queues a failed test's output, held for approval"),
    "PostToolUse": ("Bash", True, "the same, where a pipe hid the exit code"),
}


async def install(console: Console) -> Json:
    git, path = await _settings_file()
    hooks = [Hook(event, _command(event), matcher, SECONDS, later) for event, (matcher, later, _) in _EVENTS.items()]
    changed = set_hooks(path, MARK, hooks)
    warnings = []
    if read_settings(path).get("disableAllHooks"):
        warnings.append("disableAllHooks is set in that file, so no hook runs")
    if git and (await git.attempt("check-ignore", "--quiet", LOCAL_SETTINGS)).exit_code == 1:
        warnings.append(f"git does not ignore {LOCAL_SETTINGS}; do not commit it, as it holds this machine's paths")
    console.say(f"{'Installed' if changed else 'Already installed'} in {path}")
    for line in columns([(event, purpose) for event, (_, _, purpose) in _EVENTS.items()]):
        console.say(line)
    for warning in warnings:
        console.say(f"Warning: {warning}.", "yellow")
    return _result("installed", path, changed) | {"events": list(_EVENTS), "warnings": warnings}


async def uninstall(console: Console) -> Json:
    _, path = await _settings_file()
    changed = set_hooks(path, MARK, [])
    console.say(f"Removed the hooks from {path}" if changed else f"No hooks of manyeyes are in {path}")
    return _result("uninstalled", path, changed)


def _result(status: str, path: Path, changed: bool) -> Json:
    return {"schema": 1, "status": status, "path": str(path), "changed": changed}


async def _settings_file() -> tuple[Git | None, Path]:
    """Outside a repository, Claude Code's project is the current folder."""
    here = Path.cwd()
    try:
        top = await Git(here).top()
    except StopError:
        if repository_around(here):
            raise
        return None, here / LOCAL_SETTINGS
    if not (top / ".git").exists():
        raise bad_input(f"{top} is not a working tree", "Run it in the folder where you start Claude Code.")
    return Git(top), top / LOCAL_SETTINGS


def _command(event: str) -> str:
    """-P and -E keep the project's own modules and Python settings out of the hook."""
    root = Path(manyeyes.__file__).resolve().parents[1]
    on_path = root in (Path(entry).resolve() for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry)
    python = shlex.quote(Path(sys.executable).as_posix())  # not resolved: the link is what selects a venv
    start = f"PYTHONPATH={shlex.quote(root.as_posix())} {python} -P" if on_path else f"{python} -P -E"
    state = f" {shlex.quote(home().as_posix())}" if os.environ.get("MANYEYES_HOME") else ""
    return f"{start} {MARK} {event}{state}"
