"""Starting and ending programs on Windows."""

import errno
import os
import struct
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from manyeyes.core.patterns import lazy

MAX_COMMAND_LINE = 32_766  # UTF-16 units

_BATCH_SUFFIXES = (".cmd", ".bat")
_PROGRAM_SUFFIXES = (".exe", ".com", *_BATCH_SUFFIXES)
_SHIM_TARGET = lazy(r'"%(?:dp0%|~dp0)\\?([^"%]+)"\s+%\*')  # as npm, pnpm and yarn write it
_CMD_SYNTAX = lazy(r'["%!^&|<>\r\n]')

# Constants of the Windows API.
_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101
_EXTENDED_LIMITS_LAYOUT = "qqINNINII6Q4N"  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION


def is_windows() -> bool:
    return sys.platform == "win32"


def with_suffix(path: Path) -> str | None:
    """The program of this name. It is never the bare name, where npm leaves a shell script beside the shim."""
    if path.suffix.lower() in _PROGRAM_SUFFIXES:
        names = [str(path)]
    else:
        names = [f"{path}{suffix}" for suffix in _PROGRAM_SUFFIXES]
    for name in names:
        if _is_file(name):
            return name
    return None


def command_line(argv: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """Goes round a `.cmd` shim, since cmd.exe would run parts of an argument as commands. Raises OSError."""
    command = list(argv)
    program, *args = argv
    if program.lower().endswith(_BATCH_SUFFIXES):
        direct_start = _behind_shim(Path(program), env)
        if direct_start:
            command = [*direct_start, *args]
        elif any(_CMD_SYNTAX.search(word) for word in argv):
            reason = "it is a batch file, and cmd.exe would act on its arguments; name the program that it starts"
            raise OSError(errno.ENOEXEC, reason)

    line = subprocess.list2cmdline(command)
    utf16_units = len(line.encode("utf-16-le", "replace")) // 2
    if utf16_units > MAX_COMMAND_LINE:
        raise OSError(errno.E2BIG, "the command line is too long")
    return command


def _behind_shim(shim: Path, env: Mapping[str, str]) -> list[str] | None:
    """The command that the shim would run, or None if it is no shim that we know."""
    text = shim.read_text("utf-8", "replace")
    targets = _SHIM_TARGET.findall(text)
    if not targets:
        return None
    parts = targets[-1].split("\\")
    target = shim.parent.joinpath(*parts)
    if target.suffix.lower() == ".exe":
        return [str(target)]

    if "node.exe" not in text:
        return None
    search_path = env.get("PATH", "").split(os.pathsep)
    for folder in (str(shim.parent), *search_path):
        node = Path(folder, "node.exe")
        if node.is_absolute() and _is_file(node):
            return [str(node), str(target)]
    return None


def _is_file(path: str | Path) -> bool:
    """Path.is_file may raise for a folder on PATH that we may not read."""
    return os.path.isfile(path)  # noqa: PTH113


class JobObject:
    """Holds a process and all that it starts. Windows ends them when the handle closes, even if we are killed.

    If Windows refuses a step, the job stays empty, and the process tree's own search ends the processes.
    """

    def __init__(self, pid: int) -> None:
        import ctypes

        kernel = kernel32()
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        self._kernel = kernel
        self._handle = job

        # The structure opens with two times and the flags. Every limit after them stays at zero.
        opening = struct.pack("qqI", 0, 0, _KILL_ON_JOB_CLOSE)
        size = struct.calcsize(_EXTENDED_LIMITS_LAYOUT)
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, opening.ljust(size, b"\0"), size)

        process = ctypes.c_void_p(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        if process:
            kernel.AssignProcessToJobObject(job, process)
            kernel.CloseHandle(process)

    def end(self) -> None:
        if not self._handle:
            return
        self._kernel.TerminateJobObject(self._handle, 1)
        self._kernel.CloseHandle(self._handle)
        self._handle.value = None


def kernel32() -> Any:
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        # By default, ctypes would cut a handle to 32 bits.
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        kernel.OpenProcess.restype = ctypes.c_void_p
        return kernel
    else:  # noqa: RET505 - mypy skips a platform's code only by branch
        raise OSError(errno.ENOSYS, "Job Objects exist only on Windows")
