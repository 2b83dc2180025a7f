"""What goes wrong only on Windows."""

import re
from pathlib import Path

from manyeyes.core.channel import Channel
from manyeyes.core.problems import Problem
from manyeyes.drivers import windows
from manyeyes.drivers.programs import find_on_path
from manyeyes.engine.child_env import child_env, codex_shell_folder
from manyeyes.engine.context import Context

_SETX = "a key set with setx reaches only terminals opened afterwards: open a new one"
_STORE_FIX = (
    "Unzip PowerShell 7 into the folder pwsh7 in your home folder, or set CODEX_SHELL_DIR to a folder with pwsh.exe."
)


async def windows_checks(context: Context) -> tuple[list[tuple[str, ...]], list[Problem]]:
    """Nothing, on another system."""
    if not windows.is_windows():
        return [], []
    machine, problems = context.machine, list[Problem]()
    rows: list[tuple[str, ...]] = [("keys", _SETX)]
    if not machine.agent_program("codex"):
        return rows, problems
    named = machine.environ.get("CODEX_SHELL_DIR")
    if named and codex_shell_folder(machine.environ) != Path(named):
        detail = f"CODEX_SHELL_DIR is {named}, which is not the full path of a folder with pwsh.exe"
        problems.append(Problem("bad_config", detail, "codex", "Correct or unset CODEX_SHELL_DIR."))
    shell = find_on_path("pwsh", child_env(Channel("codex", "openai", "subscription", agent="codex"), machine))
    if shell and re.search(r"(?i)[\\/]WindowsApps[\\/]", shell):
        detail = f"{shell} is from the Microsoft Store: codex's sandbox cannot start it, and runs until its timeout"
        problems.append(Problem("bad_config", detail, "codex", _STORE_FIX))
        return [*rows, ("codex sandbox", "cannot start the Microsoft Store's pwsh")], problems
    return [*rows, ("codex sandbox", f"uses {shell or 'Windows PowerShell'}")], problems
