"""Windows by simulation: its files are laid out here, and its kernel is a recorder."""

import asyncio
import errno
import os
import struct
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from manyeyes.channels.keys import Keys
from manyeyes.channels.machine import Machine
from manyeyes.core.channel import Channel
from manyeyes.drivers import process, windows
from manyeyes.drivers.programs import find_on_path
from manyeyes.engine.child_env import child_env
from manyeyes.health.windows import windows_checks

NODE_SHIM = 'IF EXIST "%dp0%\\node.exe" (SET "_prog=%dp0%\\node.exe")\r\n"%_prog%"  "%dp0%\\modules\\cli.js" %*\r\n'
DOCUMENT = 'a "quoted" line & echo %PATH%\nand another'


@pytest.fixture(autouse=True)
def kernel(monkeypatch):
    kernel = Mock(**{"CreateJobObjectW.return_value": 11, "OpenProcess.return_value": 22})
    monkeypatch.setattr(windows, "is_windows", lambda: True)
    monkeypatch.setattr(windows, "kernel32", lambda: kernel)
    return kernel


def put(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_the_shim_is_found_rather_than_the_shell_script_beside_it(tmp_path):
    put(tmp_path / "codex").chmod(0o755)
    shim = put(tmp_path / "codex.cmd")
    assert find_on_path("codex", {"PATH": str(tmp_path)}) == str(shim)


def test_a_document_goes_round_the_shim_unchanged(tmp_path):
    shim = put(tmp_path / "npm" / "tool.cmd", NODE_SHIM)
    put(tmp_path / "npm" / "modules" / "cli.js", "import sys; print(sys.argv[1], end='')")
    put(tmp_path / "node.exe", f'#!/bin/sh\nexec "{sys.executable}" "$@"').chmod(0o755)
    ran = asyncio.run(process.run([str(shim), DOCUMENT], cwd=tmp_path, env={"PATH": str(tmp_path)}, seconds=60))
    assert ran.stdout == DOCUMENT


def test_a_shim_for_a_native_program_starts_that_program(tmp_path):
    shim = put(tmp_path / "tool.CMD", '@"%~dp0\\bin\\tool.exe"   %*')
    assert windows.command_line([str(shim), DOCUMENT], {}) == [str(tmp_path / "bin" / "tool.exe"), DOCUMENT]


@pytest.mark.parametrize("word", ["a&b", "a|b", "%PATH%", "!a!", 'a"b', "a\nb", "a>b", "a^b"])
def test_another_batch_file_gets_only_plain_words(tmp_path, word):
    batch = str(put(tmp_path / "tool.bat", "tool %*"))
    assert windows.command_line([batch, "--version"], {}) == [batch, "--version"]
    with pytest.raises(OSError, match="batch file"):
        windows.command_line([batch, word], {})


def test_a_command_line_over_the_limit_is_refused_whole():
    with pytest.raises(OSError, match="too long") as caught:
        windows.command_line(["hermes.exe", "x" * windows.MAX_COMMAND_LINE], {})
    assert caught.value.errno == errno.E2BIG


def test_a_child_lives_in_a_job_that_ends_with_the_call(tmp_path, kernel):
    argv = [sys.executable, "-c", "import os; print(os.getpid())"]
    ran = asyncio.run(process.run(argv, cwd=tmp_path, env={}, seconds=60))

    assert kernel.OpenProcess.call_args.args[2] == int(ran.stdout)
    _, kind, limits, size = kernel.SetInformationJobObject.call_args.args
    assert (kind, struct.unpack_from("I", limits, 16)[0], size) == (9, 0x2000, 144)
    steps = [name for name, *_ in kernel.method_calls]
    assert steps[-4:] == ["AssignProcessToJobObject", "CloseHandle", "TerminateJobObject", "CloseHandle"]


@pytest.fixture
def environ(tmp_path):
    put(tmp_path / "npm" / "codex.cmd")
    put(tmp_path / "WindowsApps" / "pwsh.exe")
    return {"USERPROFILE": str(tmp_path), "PATH": f"{tmp_path}/npm{os.pathsep}{tmp_path}/WindowsApps"}


def checks(environ):
    rows, problems = windows_checks(SimpleNamespace(machine=Machine(environ, Keys(environ))))
    return dict(rows), problems


def test_doctor_spots_the_store_shell_and_explains_setx(environ):
    rows, (problem,) = checks(environ)
    assert "Microsoft Store" in rows["codex sandbox"]
    assert "CODEX_SHELL_DIR" in problem.suggested_fix
    assert "setx" in rows["keys"]


@pytest.mark.parametrize("folder", ["pwsh7", "elsewhere"])
def test_another_shell_goes_first_for_codex_alone(tmp_path, environ, folder):
    shell, path = put(tmp_path / folder / "pwsh.exe"), environ["PATH"]
    if folder == "elsewhere":
        environ["CODEX_SHELL_DIR"] = str(shell.parent)

    def path_of(agent):
        return child_env(Channel(agent, agent, "subscription", agent=agent), Machine(environ, Keys(environ)))["PATH"]

    assert path_of("codex") == f"{shell.parent}{os.pathsep}{path}"
    assert path_of("claude") == environ["PATH"] == path
    rows, problems = checks(environ)
    assert (rows["codex sandbox"], problems) == (f"uses {shell}", [])


def test_a_shell_folder_without_a_shell_is_named(tmp_path, environ):
    _, problems = checks(environ | {"CODEX_SHELL_DIR": str(tmp_path)})
    assert "CODEX_SHELL_DIR is" in problems[0].detail
