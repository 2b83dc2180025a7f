"""Running a command without the network, where the system allows."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from manyeyes.drivers.process import run
from manyeyes.drivers.programs import find_on_path

# A new namespace starts with loopback down, and tests often need it.
_RAISE_LOOPBACK = (
    "import fcntl, os, socket, struct, sys;"
    "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH22x', b'lo', 1));"
    "os.execv(sys.argv[1], sys.argv[1:])"
)
_MACOS_PROFILE = "(version 1)(allow default)(deny network-outbound (remote ip))"
_MACOS_PROFILE += '(allow network-outbound (remote ip "localhost:*"))'
_SYSTEM = {"PATH": "/usr/bin:/bin"}


async def offline_prefix(environ: Mapping[str, str]) -> Sequence[str]:
    """What to put before an absolute command so that it reaches only loopback; empty if nothing works here."""
    prefix: list[str] = []
    if unshare := find_on_path("unshare", _SYSTEM):
        prefix = [unshare, "-rn", sys.executable, "-I", "-S", "-c", _RAISE_LOOPBACK]
    elif confine := find_on_path("sandbox-exec", _SYSTEM):
        prefix = [confine, "-p", _MACOS_PROFILE]
    works = (
        prefix and (await run([*prefix, "/bin/sh", "-c", ":"], cwd=Path("/"), env=environ, seconds=20)).exit_code == 0
    )
    return prefix if works else []
