"""Anthropic's Claude Code."""

import json
import re
import shlex
from collections.abc import Iterator

from manyeyes.agents.base import Agent, Decoder, Job, Launch, agent_fault, option
from manyeyes.agents.modes import prompt, turn_cap
from manyeyes.core.events import End, Event, Fault, Note, Restart, Served, Text, Thinking, ToolCall, Trace, Usage
from manyeyes.core.lookup import Json, at, count_at, number_at, objects_at, sum_at, text_at

_ALWAYS = ("--strict-mcp-config", "--no-session-persistence")
_CONFINED = ("--safe-mode", "--disable-slash-commands")
_EDITING_TOOLS = ("Read", "Edit", "Write", "Glob", "Grep", "Skill")
_ENV = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
_NO_ATTACHMENTS = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"}  # or `@path` sends that file, even with no tools
_MENTION_OF_OUTSIDE = re.compile(r'@(?=(?:"\s*)?(?:[/\\~]|\w:)|(?:"[^"]*|\S*)\.\.[/\\])')
_ERROR_CODES = {"billing_error": "quota", "model_not_found": "unknown_model", "max_output_tokens": "truncated"}


def launch(job: Job) -> Launch:
    instructions = job.scratch / "system.md"
    allowed = ["WebSearch"] if job.channel.web else []
    args = ["-p", "--output-format", "stream-json", "--verbose", *_ALWAYS]
    if job.editing:  # the repository's own instructions and skills apply, and the user's do not
        args += ["--permission-mode", "acceptEdits", "--setting-sources", "project"]
        tests, rule_log = job.fields.get("test_command"), job.fields.get("rule_log")
        args += ["--tools", ",".join([*_EDITING_TOOLS, *allowed, *(["Bash"] if tests else [])])]
        allowed += [f"Bash({tests}:*)"] if tests else []
        args += option("--settings", rule_log and _logging_rules(rule_log))
    else:
        args += [*_CONFINED, "--permission-mode", "dontAsk", "--system-prompt-file", str(instructions)]
        args += ["--tools", ",".join(allowed)]
    args += [*option("--allowedTools", ",".join(allowed)), *option("--max-turns", turn_cap(job))]
    args += [*option("--model", job.channel.model), *option("--effort", job.channel.effort)]
    text, env = prompt(job), _ENV | _NO_ATTACHMENTS
    if job.editing and job.fields.get("rule_log"):  # a trial: skills and rules with paths arrive as attachments
        text, env = without_outside_mentions(text), _ENV
    return Launch(args, stdin=text, env=env, files={instructions: job.system})


def without_outside_mentions(text: str) -> str:
    """A space ends a mention. An invisible character would not do: `..` climbs back out of the name that it makes."""
    return _MENTION_OF_OUTSIDE.sub("@ ", text)


def _logging_rules(path: str) -> str:
    """Rules leave no trace in the stream, but a hook hears of each."""
    hook = {"type": "command", "command": f"cat >> {shlex.quote(path)}"}
    return json.dumps({"hooks": {"InstructionsLoaded": [{"hooks": [hook]}]}})


class ClaudeDecoder(Decoder):
    """Joins the assistant's text itself: after a token limit, `result` holds only the last piece."""

    def __init__(self) -> None:
        self._said = False
        self._used_tool = False
        self._error = ""
        self._pending: dict[str, Trace] = {}  # by tool call, until its result shows that it worked
        self._resets_at: float | None = None

    def decode(self, data: Json) -> Iterator[Event]:
        kind = data.get("type")
        yield from self._traces(data)
        if kind == "assistant" and data.get("is_api_error_message"):
            self._error = text_at(data, "error")
        elif kind == "assistant":
            yield from self._message(data)
        elif kind == "rate_limit_event" and text_at(data, "rate_limit_info", "status") == "rejected":
            self._resets_at = number_at(data, "rate_limit_info", "resetsAt")
        elif data.get("subtype") == "api_retry" and data.get("error_status") in (401, 403):
            yield Fault("auth", f"HTTP {data['error_status']}: the login or key was rejected")
        elif kind == "result":
            yield from self._result(data)

    def _traces(self, data: Json) -> Iterator[Event]:
        if data.get("subtype") == "init":
            yield Trace("version", text_at(data, "claude_code_version"))
            skills = data.get("skills")
            yield from (Trace("visible", str(name)) for name in (skills if isinstance(skills, list) else ()))
        elif data.get("subtype") == "commands_changed":
            yield from (Trace("visible", text_at(each, "name")) for each in objects_at(data, "commands"))
        for block in objects_at(data, "message", "content"):
            if block.get("name") == "Skill":
                yield Trace("fired", text_at(block, "input", "skill").lstrip("/"))
            elif block.get("name") == "Read":
                self._pending[text_at(block, "id")] = Trace("read", text_at(block, "input", "file_path"))
            elif (trace := self._pending.pop(text_at(block, "tool_use_id"), None)) and not block.get("is_error"):
                yield trace

    def _message(self, data: Json) -> Iterator[Event]:
        if (model := text_at(data, "message", "model")) != "<synthetic>":
            yield Served(model)
        for block in objects_at(data, "message", "content"):
            if block.get("type") == "text":
                if self._used_tool:
                    yield Restart()
                self._said, self._used_tool = True, False
                yield Text(text_at(block, "text"))
            elif block.get("type") == "tool_use":
                self._used_tool = True
                yield ToolCall(text_at(block, "name"))
            else:
                yield Thinking(len(text_at(block, "thinking")))

    def _result(self, data: Json) -> Iterator[Event]:
        usage = data.get("usage")
        yield Usage(
            sum_at(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
            count_at(usage, "output_tokens"),
            count_at(usage, "output_tokens_details", "thinking_tokens"),
            number_at(data, "total_cost_usd"),
        )
        for denial in objects_at(data, "permission_denials"):
            yield Note(f"denied tool: {text_at(denial, 'tool_name')}")
        reason = text_at(data, "terminal_reason") or text_at(data, "subtype")
        if "max_turns" in reason:
            yield Fault("max_turns", text_at(data, "errors", 0) or "it reached its limit of turns")
        elif data.get("is_error"):  # `subtype` says "success" even now
            yield self._fault(data)
        elif data.get("num_turns") == 0 and not self._said:
            yield Fault("empty", "it took the prompt for a command of its own, and called no model")
        elif not self._said:
            yield Text(text_at(data, "result"))
        yield End(reason)

    def _fault(self, data: Json) -> Fault:
        message = text_at(data, "result") or text_at(data, "errors", 0) or text_at(data, "error", "message")
        fault = agent_fault(message or "it failed with no message", count_at(data, "api_error_status"))
        code = "refused" if at(data, "stop_reason") == "refusal" else _ERROR_CODES.get(self._error, fault.code)
        return fault._replace(code="quota" if self._resets_at else code, resets_at=self._resets_at)


AGENT = Agent(
    name="claude",
    install="npm install -g @anthropic-ai/claude-code",
    login="claude auth login",
    launch=launch,
    decoder=ClaudeDecoder,
    key_env=("ANTHROPIC_API_KEY",),
    pass_env=("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_GIT_BASH_PATH"),
    flags=lambda _: (*_ALWAYS, *_CONFINED, "--output-format", "--permission-mode", "--tools"),
    login_args=("auth", "status"),
    logged_out=r'"loggedIn": ?false',
    has_web=True,
    can_edit=True,
)
