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
HELP_SECONDS = 10
WHOLE_HELP = 10  # flags; a text with fewer may be a wrapper's, and not the program's own
CACHE_SECONDS = 86_400  # a version manager's shim does not change when the program behind it does


class Probe(NamedTuple):
    version: str = ""
    fault: Fault | None = None
    logged_in: bool | None = None  # None: not asked, or the CLI cannot say
    doubt: Fault | None = None  # a round tries the call anyway; doctor and an unattended hunt take it for a fault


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
    if found.version and not (found.fault or found.doubt):
        with (
            contextlib.suppress(OSError, ImportError),
            Store.named("probes").update() as cache,
        ):  # losing it only costs time
            cache[program] = {"stamp": stamp, "version": found.version, "at": time.time()}
    return found


async def ask_program(
    program: str, args: Sequence[str], env: Mapping[str, str], seconds: float = PROBE_SECONDS
) -> Finished:
    with tempfile.TemporaryDirectory(prefix="manyeyes-", ignore_cleanup_errors=True) as empty:
        return await run([program, *args], cwd=Path(empty), env=env, seconds=seconds)


async def _ask(agent: Agent, program: str, env: Mapping[str, str], *, login: bool) -> Probe:
    # The version comes first and alone: a CLI's first start sets up its home, and two of those collide.
    told = await ask_program(program, ["--version"], env, HELP_SECONDS)
    number = re.search(r"\d+\.\d+(\.\d+)?[\w.+-]{0,20}", told.stdout or told.stderr) if told.exit_code == 0 else None
    if told.exit_code in (126, 127):
        return Probe(fault=Fault("no_binary", f"{program} does not start: {told.stderr.strip()}"))
    version = number[0] if number else ""
    questions = [agent.help_args, *([agent.login_args] if login and agent.login_args else [])]
    usage, *status = await asyncio.gather(*(ask_program(program, args, env, HELP_SECONDS) for args in questions))
    answered = status and status[0].exit_code is not None
    found = Probe(
        version, logged_in=not re.search(agent.logged_out, status[0].stdout + status[0].stderr) if answered else None
    )
    if usage.exit_code is None:
        fix = f"Run `{agent.name} --help` yourself, and reinstall it if it hangs."
        return found._replace(
            doubt=Fault("timeout", f"{agent.name} --help gave no answer in {HELP_SECONDS} s", fix=fix)
        )
    listed = set(re.findall(r"--[a-z][\w-]*", usage.stdout + usage.stderr))
    if not listed or not (missing := [flag for flag in agent.flags(version) if flag not in listed]):
        return found
    changed = Fault("cli_changed", f"{agent.name} {version or '(unknown version)'} lacks {', '.join(missing)}")
    return found._replace(fault=changed) if len(listed) >= WHOLE_HELP else found._replace(doubt=changed)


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
