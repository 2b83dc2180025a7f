"""Runs a test in a network namespace that has only loopback, where no program can reach its vendor."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys

import psutil

_INSIDE = "MANYEYES_TEST_ISOLATED"
_UNSHARE = shutil.which("unshare")
_KEPT = ("MANYEYES_TEST_CLIS", "CI", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "LD_LIBRARY_PATH")
_ENV = {name: os.environ[name] for name in _KEPT if name in os.environ}
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 1

INSIDE = _INSIDE in os.environ


def available():
    return bool(_UNSHARE) and subprocess.run([_UNSHARE, "-rn", sys.executable, "-c", ""]).returncode == 0


def only_loopback():
    return [name for name, stats in psutil.net_if_stats().items() if stats.isup] == ["lo"]


def raise_loopback():
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", _IFF_UP))


def run_inside(item):
    """Starts pytest again for this one test, with its stand-in and all that it starts."""
    folder = item.funcargs["tmp_path"] / "inside"
    options = ["-n0", "-q", "-m", "", "-p", "no:cacheprovider", f"--basetemp={folder}"]
    return subprocess.run(
        [_UNSHARE, "-rn", sys.executable, "-m", "pytest", *options, item.nodeid],
        cwd=item.config.rootpath,
        env={**_ENV, _INSIDE: "1", "HOME": os.environ["HOME"], "PATH": os.defpath},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
