"""The allow-listed environment of a child process."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from manyeyes.agents import AGENTS, adapter_for
from manyeyes.channels.machine import Machine
from manyeyes.core.channel import Channel
from manyeyes.drivers import windows
from manyeyes.drivers.programs import home_of

_COMMON = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "LC_*", "TZ", "TMPDIR", "XDG_*"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"),
    "DBUS_SESSION_BUS_ADDRESS",  # the keyring, where a login may live
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERPROFILE", "USERNAME"),
    *("APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES*", "HOMEDRIVE", "HOMEPATH"),
)


def allowed(environ: Mapping[str, str], more: Iterable[str] = ()) -> dict[str, str]:
    patterns = (*_COMMON, *more)
    prefixes = tuple(pattern[:-1] for pattern in patterns if pattern.endswith("*"))
    return {name: value for name, value in environ.items() if name.upper() in patterns or name.startswith(prefixes)}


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
