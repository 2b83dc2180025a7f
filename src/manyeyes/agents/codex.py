"""OpenAI's Codex CLI."""

import json
from collections.abc import Iterator

from manyeyes.agents.base import Agent, Decoder, Job, Launch, agent_fault, option
from manyeyes.agents.modes import prompt
from manyeyes.core.events import End, Event, Fault, Note, Restart, Text, Thinking, ToolCall, Usage
from manyeyes.core.lookup import Json, count_at, text_at

_FEATURES_OFF = (
    *("hooks", "apps", "plugins", "multi_agent", "goals", "image_generation", "view_image"),
    "unbounded_connection_retries",
)
_TOOL_ITEMS = ("command_execution", "file_change", "web_search", "mcp_tool_call")


def launch(job: Job) -> Launch:
    instructions = job.scratch / "system.md"
    settings: Json = {
        "approval_policy": "never",
        "agents.enabled": False,
        "web_search": "live" if job.channel.web else "disabled",
        "analytics.enabled": False,
        "check_for_update_on_startup": False,
    }
    if job.editing:
        settings |= {f"sandbox_workspace_write.exclude_{place}": True for place in ("slash_tmp", "tmpdir_env_var")}
    else:
        settings["model_instructions_file"] = str(instructions)
        settings |= {"project_doc_max_bytes": 0, "skills.include_instructions": False}
    if job.channel.effort:
        settings["model_reasoning_effort"] = job.channel.effort
    args = ["exec", "--json", "--skip-git-repo-check", "--ephemeral", "--ignore-user-config", "--ignore-rules"]
    args += ["-s", "workspace-write" if job.editing else "read-only", *option("-m", job.channel.model)]
    for name, value in settings.items():
        args += ["-c", f"{name}={json.dumps(value, ensure_ascii=False)}"]
    for feature in _FEATURES_OFF if job.editing else (*_FEATURES_OFF, "shell_tool"):
        args += ["--disable", feature]
    return Launch([*args, "-"], stdin=prompt(job), files={instructions: job.system})


class CodexDecoder(Decoder):
    def decode(self, data: Json) -> Iterator[Event]:
        kind, item = data.get("type"), text_at(data, "item", "type")
        if kind == "item.completed" and item == "agent_message":
            yield Restart()  # earlier messages are preambles
            yield Text(text_at(data, "item", "text"))
        elif kind == "item.completed" and item == "reasoning":
            yield Thinking(len(text_at(data, "item", "text")))
        elif kind == "item.completed" and item in _TOOL_ITEMS:
            yield ToolCall(item)
        elif kind == "error":
            # A good run has these too. Only those that no retry can mend end it.
            fault = _fault(text_at(data, "message"))
            if fault.code in ("auth", "not_logged_in", "refused"):
                yield fault
        elif kind == "turn.failed":
            yield _fault(text_at(data, "error", "message"))
            yield End("turn.failed")
        elif kind == "turn.completed":
            names = ("input_tokens", "output_tokens", "reasoning_output_tokens")
            yield Usage(*(count_at(data, "usage", name) for name in names))
            yield End("completed")

    def stderr_line(self, line: str) -> Iterator[Event]:
        if "patch rejected:" in line:
            yield Note("denied tool: apply_patch")


def _fault(message: str) -> Fault:
    if "max_output_tokens" in message:
        return Fault("truncated", message)
    fault = agent_fault(message)
    return fault._replace(code="network") if fault.code == "vendor_error" and "disconnected" in message else fault


AGENT = Agent(
    name="codex",
    install="npm install -g @openai/codex",
    login="codex login",
    launch=launch,
    decoder=CodexDecoder,
    key_env=("CODEX_API_KEY",),
    pass_env=("CODEX_HOME", "CODEX_CA_CERTIFICATE"),
    help_args=("exec", "--help"),
    flags=lambda _: (
        "--json",
        "--skip-git-repo-check",
        "--ephemeral",
        "--ignore-user-config",
        "--ignore-rules",
        "--disable",
    ),
    login_args=("login", "status"),
    logged_out="Not logged in",
    still_sees="AGENTS.md in its own home folder",
    has_web=True,
    can_edit=True,
)
