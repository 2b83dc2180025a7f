"""What a scheduler lacks: the paths and the environment of this shell, without its secrets."""

import os
from collections.abc import Iterator
from pathlib import Path

from manyeyes.agents import AGENTS, adapter_for
from manyeyes.channels.keys import keys_file
from manyeyes.core.places import expand, home
from manyeyes.engine.context import SERVICE_KEYS, Context, key_names
from manyeyes.sandbox.environment import allowed

_OURS = ("GITHUB_API_URL", "PYTHONPATH", "LD_LIBRARY_PATH")
_OF_THIS_LOGIN = ("SHELL", "TMPDIR", "TEMP", "TMP", "XDG_SESSION", "XDG_SEAT", "XDG_VTNR", "XDG_CURRENT", "XDG_MENU")
_PATHS = ("_FILE", "_DIR", "_BUNDLE", "_CERTS", "_CERTIFICATE", "_HOME")
_SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")


def job_environment(context: Context) -> tuple[dict[str, str], list[str]]:
    """The variables, and a note for whatever is withheld."""
    machine, channels = context.machine, context.registry.channels.values()
    adapters = [*AGENTS.values(), *(adapter_for(channel) for channel in channels if not channel.provider)]
    passed = allowed(machine.environ, [*_OURS, *(name for adapter in adapters for name in adapter.pass_env)])
    keys = {*SERVICE_KEYS, *key_names(context.registry), *(name for channel in channels for name in channel.env)}
    keys = (keys - allowed(machine.environ).keys()) | {n for n in passed if n.endswith(("KEY", "TOKEN", "SECRET"))}
    env = {"PATH": _search_path(context), "HOME": str(Path.home()), "MANYEYES_HOME": str(home())}
    notes = []
    if loose := sorted(name for name in keys if machine.keys.get(name) and machine.keys.source(name) == "environment"):
        notes.append(f"The job will not see these, which only this shell has: {', '.join(loose)}.")
        notes.append(f"Put them in {keys_file()}, as NAME=value lines.")
    for name, value in sorted(passed.items()):
        if name in env or name in keys or name.startswith(_OF_THIS_LOGIN) or not value:
            continue
        signs_in = "@" in value and ("://" in value or name.upper().endswith("_PROXY"))
        if signs_in or context.console.redactor.deliverable(value) != value:
            notes.append(f"{name} holds a password, so it is left out. Add it yourself, and keep the file private.")
        else:
            env[name] = str(expand(value).absolute()) if name.endswith(_PATHS) else value
    for agent in AGENTS:
        if given := machine.environ.get(name := f"{agent.upper()}_BIN"):
            env[name] = machine.agent_program(agent) or given
    return env, notes


def _search_path(context: Context) -> str:
    """In this shell's order, so that the same copy of each program wins."""
    needed = list(dict.fromkeys(str(Path(program).parent) for program in _programs(context) if program))
    current = [str(Path(folder)) for folder in context.machine.environ.get("PATH", "").split(os.pathsep)]
    return os.pathsep.join(dict.fromkeys([*(folder for folder in current if folder in needed), *needed, *_SYSTEM_PATH]))


def _programs(context: Context) -> Iterator[str | None]:
    machine = context.machine
    yield from map(machine.agent_program, AGENTS)
    yield from (machine.program(channel) for channel in context.registry.channels.values() if channel.command)
    yield from map(machine.which, ("node", "git"))
