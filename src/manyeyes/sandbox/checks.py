"""Runs the user's own check, such as a test command, in a copy and with none of their keys."""

import asyncio
import contextlib
import os
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes.drivers.isolation import offline_prefix
from manyeyes.drivers.process import spawn
from manyeyes.sandbox.environment import allowed

KEPT_BYTES = 200_000
_TOOLCHAINS = ("VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT", "PYENV_*", "RUSTUP_HOME", "NVM_DIR")


class CheckResult(NamedTuple):
    exit_code: int | None  # None: it ran out of time
    output: str  # the end of both streams; not redacted
    seconds: float
    offline: bool  # whether it was really cut off from the network


def shell(command: str) -> list[str]:
    """The argv that has the system's shell run a command line."""
    if sys.platform == "win32":
        return [os.environ.get("COMSPEC", "cmd.exe"), "/c", command]
    return ["/bin/sh", "-c", command]


async def run_check(
    argv: Sequence[str], folder: Path, *, seconds: float, offline: bool, env: Mapping[str, str] | None = None
) -> CheckResult:
    """Runs a program with a scratch home and an allow-listed environment. argv[0] is an absolute path."""
    began = time.monotonic()
    output = bytearray()
    exit_code = None
    with tempfile.TemporaryDirectory(prefix="manyeyes-check-", ignore_cleanup_errors=True) as home:
        environment = _environment(home)
        environment.update(env or {})
        prefix = await offline_prefix(environment) if offline else []
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds), spawn([*prefix, *argv], cwd=folder, env=environment) as child:
                while chunk := await child.read():
                    _, data = chunk
                    output += data
                    _keep_the_end(output)
                exit_code = child.exit_code

    text = output.decode("utf-8", "replace")
    return CheckResult(exit_code, text, seconds=time.monotonic() - began, offline=bool(prefix))


def _environment(home: str) -> dict[str, str]:
    environment = {}
    for name, value in allowed(os.environ, _TOOLCHAINS).items():
        if not name.startswith(("XDG_", "DBUS_")):  # these lead to the user's own settings and keyring
            environment[name] = value
    environment.update(HOME=home, USERPROFILE=home, TMPDIR=home, PYTHONDONTWRITEBYTECODE="1")
    return environment


def _keep_the_end(output: bytearray) -> None:
    """Cuts at the start of a line, so that no key is left as a fragment that the redactor would miss."""
    if len(output) <= 2 * KEPT_BYTES:
        return
    line_end = output.find(b"\n", KEPT_BYTES)
    if line_end < 0:
        output.clear()
    else:
        del output[: line_end + 1]
