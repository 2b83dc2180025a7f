"""What goes wrong only on Windows."""

import re
from pathlib import Path

from manyeyes.core.channel import Channel
from manyeyes.core.problems import Problem
from manyeyes.drivers import windows
from manyeyes.drivers.programs import find_on_path
from manyeyes.engine.child_env import child_env, codex_shell_folder
from manyeyes.engine.runtime import Runtime
from manyeyes.health.doctor_report import DoctorSection

_STORE_FOLDER = r"(?i)[\\/]WindowsApps[\\/]"
_SETX = "a key set with setx reaches only terminals opened afterwards: open a new one"
_STORE_FIX = (
    "Unzip PowerShell 7 into the folder pwsh7 in your home folder, or set CODEX_SHELL_DIR to a folder with pwsh.exe."
)


def windows_checks(runtime: Runtime) -> DoctorSection:
    """On another system, the section is empty."""
    if not windows.is_windows():
        return DoctorSection()
    machine = runtime.machine
    rows = [("keys", _SETX)]
    if not machine.agent_program("codex"):
        return DoctorSection(rows)

    problems = []
    named_folder = machine.environ.get("CODEX_SHELL_DIR")
    if named_folder and codex_shell_folder(machine.environ) != Path(named_folder):
        detail = f"CODEX_SHELL_DIR is {named_folder}, which is not the full path of a folder with pwsh.exe"
        problems.append(Problem("bad_config", detail, "codex", "Correct or unset CODEX_SHELL_DIR."))

    codex = Channel("codex", "openai", "subscription", agent="codex")
    shell = find_on_path("pwsh", child_env(codex, machine))
    if not shell:
        sandbox = "uses Windows PowerShell"
    elif re.search(_STORE_FOLDER, shell):
        sandbox = "cannot start the Microsoft Store's pwsh"
        detail = f"{shell} is from the Microsoft Store: codex's sandbox cannot start it, and runs until its timeout"
        problems.append(Problem("bad_config", detail, "codex", _STORE_FIX))
    else:
        sandbox = f"uses {shell}"
    rows.append(("codex sandbox", sandbox))
    return DoctorSection(rows, problems)
