"""What every workflow starts from: the settings, the registry, this machine, and the gate."""

import os
import platform
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from manyeyes import __version__
from manyeyes.agents import AGENTS
from manyeyes.channels.keys import Keys, read_keys_file
from manyeyes.channels.machine import Machine
from manyeyes.channels.registry import Registry, load_registry
from manyeyes.channels.settings import Settings, load_settings
from manyeyes.core.channel import Channel
from manyeyes.core.held import GITHUB_TOKENS
from manyeyes.core.lookup import Json
from manyeyes.privacy.gate import Gate, Policy
from manyeyes.record.console import Console
from manyeyes.state import quota

SERVICE_KEYS = (*GITHUB_TOKENS, "SLACK_WEBHOOK_URL", "CLAUDE_CODE_OAUTH_TOKEN")


@dataclass(frozen=True)
class Context:
    console: Console
    settings: Settings
    registry: Registry
    machine: Machine

    @property
    def github_token(self) -> str:
        return self.machine.keys.usable(GITHUB_TOKENS)

    def gate(self, given: Policy | None = None) -> Gate:
        """With the flags' policy laid over that of the settings."""
        given, defaults = given or Policy(), self.settings.defaults
        terms = tuple(dict.fromkeys(term.strip() for term in (*given.terms, *defaults.mask) if term.strip()))
        self.console.redactor.terms = terms
        policy = Policy(given.pii or defaults.pii, given.mask_secrets or defaults.mask_secrets, terms)
        return Gate(self.console.redactor.held, policy)

    def present_keys(self) -> dict[str, str]:
        return {name: value for name in key_names(self.registry) if (value := self.machine.keys.get(name))}

    def environment(self) -> Json:
        """For diagnostics. The versions of the programs in use are added as they are probed."""
        keys, programs = self.machine.keys, {name: self.machine.agent_program(name) for name in AGENTS}
        names = (name for provider in self.registry.providers.values() for name in provider.key_env)
        return {
            "manyeyes": __version__,
            "python": platform.python_version(),
            "os": f"{platform.system()} {platform.release()} {platform.machine()}",
            "clis": {name: {"path": path, "version": None} for name, path in programs.items()},
            "keys": {name: {"present": bool(keys.get(name)), "length": len(keys.get(name))} for name in names},
            "proxy": sorted(name for name in self.machine.environ if name.lower().endswith("_proxy")),
        }


def hold_keys(console: Console) -> Keys:
    """Teaches the redactor the keys of keys.env."""
    keys = Keys(os.environ, read_keys_file())
    console.redactor.held |= keys.held(SERVICE_KEYS)
    return keys


def load_context(channels_file: Path | None, console: Console) -> Context:
    """The redactor learns each key as soon as it is read, since the next step's error might repeat it."""
    keys = hold_keys(console)
    settings = load_settings()
    registry = load_registry(channels_file, settings)
    console.redactor.held |= keys.held(key_names(registry))
    try:
        refusals = quota.refusals()
    except OSError as error:
        refusals = {}
        console.say(f"QUOTA: the record could not be read, so no channel is skipped for it: {error}")
    return Context(console, settings, registry, Machine(os.environ, keys, refusals))


def key_names(registry: Registry) -> list[str]:
    names = [name for provider in registry.providers.values() for name in provider.key_env]
    names += [name for agent in AGENTS.values() for name in agent.key_env]
    return list(dict.fromkeys([*names, *_passed_keys(registry.channels.values())]))


def _passed_keys(channels: Iterable[Channel]) -> Iterable[str]:
    return (name for channel in channels for name in channel.env if name.upper().endswith(("KEY", "TOKEN", "SECRET")))
