"""One file for each program. Each builds a command line and decodes its output into events, with no I/O."""

from manyeyes.agents import agy, claude, codex, command, embedded, gemini, grok, hermes, kimi, opencode, qwen
from manyeyes.agents.base import Adapter, Agent
from manyeyes.core.channel import Channel

_VENDOR_MODULES = (codex, claude, gemini, opencode, qwen, grok, kimi, hermes, agy)
AGENTS: dict[str, Agent] = {module.AGENT.name: module.AGENT for module in _VENDOR_MODULES}


def adapter_for(channel: Channel) -> Adapter:
    if channel.agent:
        return AGENTS[channel.agent]
    if channel.embedded:
        return embedded.ADAPTER
    return command.ADAPTER
