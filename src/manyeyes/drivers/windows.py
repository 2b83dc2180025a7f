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
_BATCH = (".cmd", ".bat")
_SUFFIXES = (".exe", ".com", *_BATCH)
_SHIM_TARGET = lazy(r'"%(?:dp0%|~dp0)\\?([^"%]+)"\s+%\*')  # as npm, pnpm and yarn write it
_CMD_SYNTAX = lazy(r'["%!^&|<>\r\n]')

_EXTENDED_LIMITS, _KILL_ON_JOB_CLOSE = 9, 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101


def is_windows() -> bool:
    return sys.platform == "win32"


def with_suffix(path: Path) -> str | None:
    """Never the bare name: npm leaves a shell script there, beside the shim."""
    names = [str(path)] if path.suffix.lower() in _SUFFIXES else [f"{path}{suffix}" for suffix in _SUFFIXES]
    return next(filter(os.path.isfile, names), None)


def command_line(argv: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """Goes round a `.cmd` shim, since cmd.exe would run parts of an argument as commands. Raises OSError."""
    program, *args = argv
    start = [program]
    if program.lower().endswith(_BATCH):
        start = _behind_shim(Path(program), env) or start
        if start == [program] and any(map(_CMD_SYNTAX.search, argv)):
            reason = "it is a batch file, and cmd.exe would act on its arguments; name the program that it starts"
            raise OSError(errno.ENOEXEC, reason)
    if len(subprocess.list2cmdline([*start, *args]).encode("utf-16-le", "replace")) // 2 > MAX_COMMAND_LINE:
        raise OSError(errno.E2BIG, "the command line is too long")
    return [*start, *args]


def _behind_shim(shim: Path, env: Mapping[str, str]) -> list[str] | None:
    text = shim.read_text("utf-8", "replace")
    if not (targets := _SHIM_TARGET.findall(text)):
        return None
    target = shim.parent.joinpath(*targets[-1].split("\\"))
    if target.suffix.lower() == ".exe":
        return [str(target)]
    folders = [shim.parent, *map(Path, env.get("PATH", "").split(os.pathsep))]
    nodes = (folder / "node.exe" for folder in folders if folder.is_absolute())
    node = next(filter(os.path.isfile, nodes), None)
    return [str(node), str(target)] if node and "node.exe" in text else None


class JobObject:
    """Holds a process and all that it starts. Windows ends them when the handle closes, even if we are killed.

    If Windows refuses a step, the job stays empty, and the process tree's own search ends the processes.
    """

    def __init__(self, pid: int) -> None:
        import ctypes

        self._kernel = kernel = kernel32()
        self._handle = job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: two times, the flags, and limits that stay at zero.
        limits = struct.pack("qqI", 0, 0, _KILL_ON_JOB_CLOSE).ljust(struct.calcsize("qqINNINII6Q4N"), b"\0")
        kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits))
        if process := ctypes.c_void_p(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid)):
            kernel.AssignProcessToJobObject(job, process)
            kernel.CloseHandle(process)

    def end(self) -> None:
        if self._handle:
            self._kernel.TerminateJobObject(self._handle, 1)
            self._kernel.CloseHandle(self._handle)
            self._handle.value = None


def kernel32() -> Any:
    if sys.platform == "win32":
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
        return kernel
    else:  # noqa: RET505 - mypy skips a platform's code only by branch
        raise OSError(errno.ENOSYS, "Job Objects exist only on Windows")
