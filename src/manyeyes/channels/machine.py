"""What this machine has: keys, programs, and allowances that are used up."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from manyeyes.agents import AGENTS, embedded
from manyeyes.channels.keys import Keys
from manyeyes.core.channel import Channel, Provider
from manyeyes.core.places import expand
from manyeyes.core.problems import Problem
from manyeyes.drivers.programs import find_on_path, runnable
from manyeyes.state.quota import Refusal


@dataclass
class Machine:
    environ: Mapping[str, str]
    keys: Keys
    refusals: Mapping[str, Refusal] = field(default_factory=dict)
    _found: dict[str, str | None] = field(default_factory=dict)

    def obstacle(self, channel: Channel) -> Problem | None:
        """What keeps the channel from starting, with the one step that would remove it."""
        if channel.provider:
            return self._key_obstacle(channel.name, channel.provider)
        if channel.embedded:
            if all(find_spec(module) for module in embedded.MODULES):
                return None
            return Problem("no_binary", "the embedded extra is not installed", channel.name, f"Run {embedded.INSTALL}.")
        if self.program(channel):
            return None
        if channel.command:
            fix = "Install it, or correct the channel's `command`."
            if len(channel.command) == 1 and " " in channel.command[0]:
                fix = "Write `command` as a list, one word an item: [my-reviewer, --quiet]."
            return Problem("no_binary", f"{channel.command[0]} was not found", channel.name, fix)
        return self.missing_agent(channel.agent, channel.name)

    def missing_agent(self, name: str, channel: str | None = None) -> Problem:
        if self.environ.get(variable := f"{name.upper()}_BIN"):
            return Problem("no_binary", f"{variable} names no program", channel, f"Correct or unset {variable}.")
        return Problem("no_binary", f"{name} is not installed", channel, AGENTS[name].install)

    def program(self, channel: Channel) -> str | None:
        if channel.embedded:
            return sys.executable
        return self.agent_program(channel.agent) if channel.agent else self.which(channel.command[0])

    def agent_program(self, name: str) -> str | None:
        return self.which(self.environ.get(f"{name.upper()}_BIN") or name)

    def which(self, word: str) -> str | None:
        """An absolute path. A bare name is never found through the working directory, which may be hostile."""
        if word not in self._found:
            is_path = Path(word).name != word
            found = runnable(expand(word).absolute()) if is_path else find_on_path(word, self.environ)
            self._found[word] = str(found) if found else None
        return self._found[word]

    def _key_obstacle(self, channel: str, provider: Provider) -> Problem | None:
        if self.keys.usable(provider.key_env):
            if provider.is_exposed:
                return Problem(
                    "bad_config", "its key would travel over plain http", channel, "Use https, or unset the key."
                )
            return None
        if not provider.key_env or provider.key_optional:
            return None
        name = next((name for name in provider.key_env if self.keys.get(name)), provider.key_env[0])
        fix = f"manyeyes channels set-key {provider.name}"
        return Problem("no_key", f"{name} {self.keys.flaw(name)}", channel, fix)
