"""One file a program. Each builds a command line and decodes its output into events, with no I/O."""

from manyeyes.agents import agy, claude, codex, command, embedded, gemini, grok, hermes, kimi, opencode, qwen
from manyeyes.agents.base import Adapter, Agent
from manyeyes.core.channel import Channel

AGENTS: dict[str, Agent] = {
    module.AGENT.name: module.AGENT for module in (codex, claude, gemini, opencode, qwen, grok, kimi, hermes, agy)
}


def adapter_for(channel: Channel) -> Adapter:
    if channel.agent:
        return AGENTS[channel.agent]
    return embedded.ADAPTER if channel.embedded else command.ADAPTER
