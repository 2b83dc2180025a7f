"""The two guards of a sandbox: the gate reads it before an agent does, and the user's checks run in it with no key."""

import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes.documents.text import text_to_scan
from manyeyes.drivers.isolation import offline_prefix
from manyeyes.drivers.process import spawn
from manyeyes.privacy.gate import Gate, numbered
from manyeyes.sandbox.environment import allowed
from manyeyes.sandbox.throwaway import Sandbox

KEPT_BYTES = 200_000
_TOOLCHAINS = ("VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT", "PYENV_*", "RUSTUP_HOME", "NVM_DIR")


class CheckResult(NamedTuple):
    exit_code: int | None  # None: it ran out of time
    output: str  # the end of both streams; not redacted
    seconds: float
    offline: bool


def scan_sandbox(sandbox: Sandbox, gate: Gate) -> None:
    """An agent reads the files itself, so nothing can be masked: a secret stops the work."""

    def texts() -> Iterator[tuple[str, str]]:
        for path in (path for path in sandbox.files() if not path.is_symlink()):
            yield text_to_scan(path.read_bytes()), path.relative_to(sandbox.folder).as_posix()

    gate.check((text, numbered(name)) for text, name in texts())


def shell(command: str) -> list[str]:
    return (
        [os.environ.get("COMSPEC", "cmd.exe"), "/c", command] if sys.platform == "win32" else ["/bin/sh", "-c", command]
    )


async def run_check(
    argv: Sequence[str], folder: Path, *, seconds: float, offline: bool, env: Mapping[str, str] | None = None
) -> CheckResult:
    """With a scratch home and an allow-listed environment. argv[0] is an absolute path."""
    output, exit_code, began = bytearray(), None, time.monotonic()
    with tempfile.TemporaryDirectory(prefix="manyeyes-check-", ignore_cleanup_errors=True) as home:
        inherited = allowed(os.environ, _TOOLCHAINS)
        environment = {name: value for name, value in inherited.items() if not name.startswith(("XDG_", "DBUS_"))}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR"), home) | {"PYTHONDONTWRITEBYTECODE": "1"}
        environment |= env or {}
        prefix = await offline_prefix(environment) if offline else []
        try:
            async with asyncio.timeout(seconds), spawn([*prefix, *argv], cwd=folder, env=environment) as child:
                while chunk := await child.read():
                    output += chunk[1]
                    if len(output) > 2 * KEPT_BYTES:  # from a line's start, so that no key is left as a fragment
                        del output[: output.find(b"\n", KEPT_BYTES) + 1 or len(output)]
                exit_code = child.exit_code
        except TimeoutError:
            pass
    return CheckResult(exit_code, output.decode("utf-8", "replace"), time.monotonic() - began, bool(prefix))
