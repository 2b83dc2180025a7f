"""The free look at an agent CLI: its version, the flags that we need, and its login."""

import asyncio
import contextlib
import re
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes import __version__
from manyeyes.agents.base import Agent
from manyeyes.core.events import Fault
from manyeyes.core.lookup import number_at, text_at
from manyeyes.drivers.process import Finished, run
from manyeyes.drivers.programs import home_of
from manyeyes.state.store import Store

PROBE_SECONDS = 30
CACHE_SECONDS = 86_400  # a version manager's shim does not change when the program behind it does


class Probe(NamedTuple):
    version: str = ""
    fault: Fault | None = None
    logged_in: bool | None = None  # None: not asked, or the CLI cannot say


async def probe(agent: Agent, program: str, env: Mapping[str, str], *, live: bool) -> Probe:
    """Permissions are read every time, since they change while the program does not."""
    found = await _probe_program(agent, program, env, live=live)
    if found.fault or not agent.permissions:
        return found
    try:
        settings = (home_of(env) / agent.permissions.file).read_text("utf-8-sig", "replace")
    except OSError:
        settings = ""  # what cannot be read forbids nothing
    return found._replace(fault=agent.permissions.fault(found.version, settings))


async def _probe_program(agent: Agent, program: str, env: Mapping[str, str], *, live: bool) -> Probe:
    """A live probe asks about the login too. Otherwise a healthy program's last answer serves while it is unchanged."""
    try:
        stamp = _stamp(program)
        if not live and (version := _remembered(program, stamp)):
            return Probe(version)
        found = await _ask(agent, program, env, login=live)
    except OSError as error:
        return Probe(fault=Fault("no_binary", f"cannot start {program}: {error.strerror}"))
    if found.version and not found.fault:
        with (
            contextlib.suppress(OSError, ImportError),
            Store.named("probes").update() as cache,
        ):  # losing it only costs time
            cache[program] = {"stamp": stamp, "version": found.version, "at": time.time()}
    return found


async def ask_program(program: str, args: Sequence[str], env: Mapping[str, str]) -> Finished:
    with tempfile.TemporaryDirectory(prefix="manyeyes-", ignore_cleanup_errors=True) as empty:
        return await run([program, *args], cwd=Path(empty), env=env, seconds=PROBE_SECONDS)


async def _ask(agent: Agent, program: str, env: Mapping[str, str], *, login: bool) -> Probe:
    # The version comes first and alone: a CLI's first start sets up its home, and two of those collide.
    told = await ask_program(program, ["--version"], env)
    number = re.search(r"\d+\.\d+(\.\d+)?[\w.+-]{0,20}", told.stdout or told.stderr) if told.exit_code == 0 else None
    if told.exit_code in (126, 127):
        return Probe(fault=Fault("no_binary", f"{program} does not start: {told.stderr.strip()}"))
    version = number[0] if number else ""
    questions = [agent.help_args, *([agent.login_args] if login and agent.login_args else [])]
    usage, *status = await asyncio.gather(*(ask_program(program, args, env) for args in questions))
    logged_in = (
        not re.search(agent.logged_out, status[0].stdout + status[0].stderr)
        if status and status[0].exit_code is not None
        else None
    )
    return Probe(version, _missing_flags(agent, version, usage.stdout + usage.stderr), logged_in)


def _missing_flags(agent: Agent, version: str, usage: str) -> Fault | None:
    """A help text that lists no flag at all proves nothing; the call itself will tell."""
    listed = set(re.findall(r"--[a-z][\w-]*", usage))
    missing = [flag for flag in agent.flags(version) if flag not in listed]
    if missing and listed:
        return Fault("cli_changed", f"{agent.name} {version or '(unknown version)'} lacks {', '.join(missing)}")
    return None


def _stamp(program: str) -> str:
    facts = Path(program).stat()
    return f"{__version__} {facts.st_ino} {facts.st_size} {facts.st_mtime_ns}"


def _remembered(program: str, stamp: str) -> str:
    try:
        entry = Store.named("probes").read().get(program)
    except OSError:
        entry = None
    fresh = text_at(entry, "stamp") == stamp and time.time() - (number_at(entry, "at") or 0) < CACHE_SECONDS
    return text_at(entry, "version") if fresh else ""
