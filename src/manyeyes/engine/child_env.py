"""The environment of a channel's program."""

import os
from collections.abc import Mapping
from pathlib import Path

from manyeyes.agents import AGENTS, adapter_for
from manyeyes.channels.machine import Machine
from manyeyes.core.channel import Channel
from manyeyes.drivers import windows
from manyeyes.drivers.programs import home_of
from manyeyes.sandbox.environment import allowed


def child_env(channel: Channel, machine: Machine) -> dict[str, str]:
    """An agent gets its vendor's key only if the channel is `paid`: a subscription must not bill a key that is set."""
    keys = AGENTS[channel.agent].key_env if channel.agent and channel.paid else ()
    named = {name: value for name in (*keys, *channel.env) if (value := machine.keys.get(name))}
    env = allowed(machine.environ, adapter_for(channel).pass_env) | named | {"NO_COLOR": "1"}
    if channel.agent == "codex" and (shell := codex_shell_folder(machine.environ)):
        env["PATH"] = os.pathsep.join(filter(None, [str(shell), env.get("PATH")]))
    return env


def codex_shell_folder(environ: Mapping[str, str]) -> Path | None:
    """On Windows, a PowerShell to put ahead of the Microsoft Store's, which codex's sandbox cannot start."""
    if not windows.is_windows():
        return None
    folders = (Path(environ.get("CODEX_SHELL_DIR", "")), home_of(environ) / "pwsh7")
    return next((folder for folder in folders if folder.is_absolute() and (folder / "pwsh.exe").is_file()), None)
