"""Moonshot's Kimi Code."""

import re
from collections.abc import Iterator

from manyeyes.agents.base import Agent, Decoder, Job, Launch, agent_fault, exit_fault, option
from manyeyes.core.events import End, Event, Fault, Restart, Text, ToolCall
from manyeyes.core.lookup import Json, count_at, objects_at, text_at
from manyeyes.core.patterns import lazy

_PROFILE = "---\nname: reviewer\ndescription: Answers from the prompt alone\ntools: []\n---\n"
_GO = "Carry out the task above, on the material given there."
_ENV = {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1", "KIMI_LOOP_MAX_ATTEMPTS_PER_STEP": "2"}
_FAILED = lazy(r"failed to run prompt: (.*)")
_HOPELESS = ("auth", "not_logged_in", "quota", "unknown_model")


def launch(job: Job) -> Launch:
    """The prompt travels in the agent file: kimi reads no stdin, and a command line is short and public."""
    profile = job.scratch / "reviewer.md"
    # The file is a template, where ${agents_md} inserts instruction files. An empty variable splits each `${`.
    body = f"{job.system}\n\n{job.user}".replace("${", "$${role_additional}{")
    args = ["--prompt", _GO, "--output-format", "stream-json", "--agent-file", str(profile)]
    args += ["--skills-dir", str(job.cwd), *option("--model", job.channel.model)]
    env = _ENV | {"KIMI_LOOP_MAX_STEPS_PER_TURN": str(job.channel.max_turns)}
    return Launch(args, env=env, files={profile: _PROFILE + body})


class KimiDecoder(Decoder):
    """There is no closing event, and a fatal error is only on stderr."""

    def __init__(self) -> None:
        self._retrying: Fault | None = None

    def decode(self, data: Json) -> Iterator[Event]:
        if data.get("role") == "assistant":
            self._retrying = None
            if text := text_at(data, "content"):
                yield Restart()  # earlier messages are preambles
                yield Text(text)
            for call in objects_at(data, "tool_calls"):
                yield ToolCall(text_at(call, "function", "name"))
        elif data.get("type") == "turn.step.retrying":
            message = f"{text_at(data, 'error_name')}: {text_at(data, 'error_message')}"
            self._retrying = _fault(message, count_at(data, "status_code"))
            if self._retrying.code in _HOPELESS:
                yield self._retrying

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        failed = _FAILED.search(stderr)
        if failed and "max_steps_exceeded" in failed[1]:  # retries count as steps
            yield self._retrying or Fault("max_turns", "it reached its limit of turns")
        elif failed:
            status = re.match(r"provider\.\w+: ([45]\d\d)\b", failed[1])
            yield _fault(failed[1], int(status[1]) if status else None)
        elif exit_code != 0:
            yield exit_fault(exit_code, stderr)
        yield End(f"exit {exit_code}")


def _fault(message: str, status: int | None) -> Fault:
    if re.search(r"(?i)no (default )?model configured|login_required", message):
        return Fault("not_logged_in", message)
    if re.search(r"(?i)model .{0,100} is not configured", message):
        return Fault("unknown_model", message)
    if re.search(r"APIEmptyResponseError|empty response", message):
        return Fault("empty", message)
    if re.search(r"APIConnectionError|APITimeoutError|provider\.connection_error", message):
        return Fault("network", message)
    return agent_fault(message, status or (401 if "provider.auth_error" in message else None))


AGENT = Agent(
    name="kimi",
    install="npm install -g @moonshot-ai/kimi-code",
    login="kimi login",
    launch=launch,
    decoder=KimiDecoder,
    key_env=("KIMI_API_KEY",),
    pass_env=("KIMI_CODE_HOME", "KIMI_SHELL_PATH"),
    flags=lambda _: ("--prompt", "--output-format", "--agent-file", "--skills-dir"),
    login_args=("provider", "list"),
    logged_out="No providers configured",
    still_sees="hooks and MCP servers set up in ~/.kimi-code, and any API key stored there, which it would bill",
)
