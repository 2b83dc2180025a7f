"""Running a command without the network, where the system allows."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from manyeyes.drivers.process import run
from manyeyes.drivers.programs import find_on_path

# A new namespace starts with loopback down, and tests often need it. The ioctl is SIOCSIFFLAGS, and 1 is IFF_UP.
_RAISE_LOOPBACK = (
    "import fcntl, os, socket, struct, sys;"
    "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"
    "os.execv(sys.argv[1], sys.argv[1:])"
)
_MACOS_PROFILE = (
    '(version 1)(allow default)(deny network-outbound (remote ip))(allow network-outbound (remote ip "localhost:*"))'
)
_SYSTEM_PATH = {"PATH": "/usr/bin:/bin"}
_TRIAL_SECONDS = 20


async def offline_prefix(environ: Mapping[str, str]) -> Sequence[str]:
    """What to put before an absolute command so that it reaches only loopback; empty if nothing works here."""
    prefix = _prefix_of_system()
    if not prefix:
        return []

    # The program may be there and yet be forbidden to do this, as in many containers.
    do_nothing = [*prefix, "/bin/sh", "-c", ":"]
    trial = await run(do_nothing, cwd=Path("/"), env=environ, seconds=_TRIAL_SECONDS)
    if trial.exit_code != 0:
        return []
    return prefix


def _prefix_of_system() -> list[str]:
    unshare = find_on_path("unshare", _SYSTEM_PATH)
    if unshare:
        return [unshare, "-rn", sys.executable, "-I", "-S", "-c", _RAISE_LOOPBACK]
    sandbox_exec = find_on_path("sandbox-exec", _SYSTEM_PATH)
    if sandbox_exec:
        return [sandbox_exec, "-p", _MACOS_PROFILE]
    return []
