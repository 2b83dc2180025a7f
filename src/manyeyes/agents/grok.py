"""xAI's Grok Build."""

import io
import re
from collections.abc import Iterator

from manyeyes.agents import modes
from manyeyes.agents.base import Agent, Decoder, Job, Launch, agent_fault, option, with_mentions, without_mentions
from manyeyes.core.events import End, Event, Fault, Note, Restart, Served, Text, Thinking, ToolCall, Usage
from manyeyes.core.lookup import Json, count_at, number_at, objects_at, sum_at, text_at

_CONFINED = ("--verbatim", "--no-subagents", "--disable-web-search")
_ENV = {
    "GROK_DISABLE_AUTOUPDATER": "1",
    "GROK_TELEMETRY_ENABLED": "0",
    "GROK_TURN_SUMMARY": "0",  # or the whole prompt is sent a second time
    "GROK_MAX_RETRIES": "1",
    **{
        f"GROK_{other}_{part}_ENABLED": "0"
        for other in ("CLAUDE", "CURSOR", "CODEX")
        for part in ("SKILLS", "RULES", "AGENTS", "MCPS", "HOOKS")
    },
}
_OPENING_CHARS = 20
_MOST_OBJECT_CHARS = 10_000_000


def launch(job: Job) -> Launch:
    prompt_file = job.scratch / "prompt.md"
    args = ["--prompt-file", str(prompt_file), "--output-format", "streaming-messages-json", *_CONFINED, "--no-memory"]
    args += ["--permission-mode", "dontAsk", *option("--max-turns", modes.turn_cap(job))]
    args += [*option("--model", job.channel.model), *option("--effort", job.channel.effort)]
    args += ["--disallowed-tools", "search_tool,use_tool,todo_write"]
    if job.editing:
        args += ["--tools", "read_file,list_dir,grep,search_replace", "--allow", f"Edit({job.cwd.as_posix()}/**)"]
    else:
        # An empty list means every tool; one that is both allowed and removed leaves none.
        args += ["--tools", "todo_write", f"--system-prompt-override={job.system}"]
    return Launch(args, env=_ENV, files={prompt_file: without_mentions(modes.prompt(job))})


class GrokDecoder(Decoder):
    def __init__(self) -> None:
        self._tool = ""
        self._cancelled = False
        self._object = io.StringIO()  # so far, of the one indented object that `--output-format json` prints

    def line(self, line: str) -> Iterator[Event]:
        if line.rstrip() != "{" and not self._object.tell():
            yield from super().line(line)
        elif line.rstrip() == "}":
            whole, self._object = self._object.getvalue() + line, io.StringIO()
            yield from super().line(whole)
        elif self._object.tell() < _MOST_OBJECT_CHARS:
            self._object.write(line)

    def decode(self, data: Json) -> Iterator[Event]:
        kind = data.get("type")
        if kind == "assistant":
            yield from self._message(data)
        elif kind == "user" and any(block.get("is_error") for block in objects_at(data, "message", "content")):
            yield Note(f"denied or failed tool: {self._tool}")
        elif kind == "result":
            yield from self._result(data)
        elif kind == "error":
            yield _fault(text_at(data, "message"))
        elif kind is None and "stopReason" in data:
            yield from self._whole_run(data)

    def stderr_line(self, line: str) -> Iterator[Event]:
        if "max turns reached" in line:
            yield Fault("max_turns", line.strip())

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        yield from self._result({"stop_reason": "cancelled"}) if self._cancelled else super().exited(exit_code, stderr)

    def _whole_run(self, data: Json) -> Iterator[Event]:
        """The text of all turns is run together, so the first heading may need a line of its own."""
        yield Text(with_mentions(re.sub(r"\A([^#]*[^#\s])(?=###? )", "\\1\n", _last_try(text_at(data, "text")))))
        self._cancelled = data["stopReason"] == "cancelled"  # a denied tool, unless stderr names the turn cap
        yield from _usage(data) if self._cancelled else self._result({**data, "stop_reason": data["stopReason"]})

    def _message(self, data: Json) -> Iterator[Event]:
        yield Served(text_at(data, "message", "model"))
        blocks = objects_at(data, "message", "content")
        if text := "".join(text_at(block, "text") for block in blocks):
            yield Restart()  # earlier messages are preambles
            yield Text(with_mentions(_last_try(text)))
        for block in blocks:
            if block.get("type") == "tool_use":
                self._tool = text_at(block, "name")
                yield ToolCall(self._tool)
            elif block.get("type") == "thinking":
                yield Thinking(len(text_at(block, "thinking")))

    def _result(self, data: Json) -> Iterator[Event]:
        yield from _usage(data)
        reason, message = text_at(data, "stop_reason"), text_at(data, "errors", 0)
        if "max_turns" in text_at(data, "subtype") or "max turns" in message:
            yield Fault("max_turns", message or "it reached its limit of turns")
        elif reason == "cancelled":
            yield Fault("tool_denied", f"grok cancelled its turn when {self._tool or 'a tool'} was denied")
        elif reason == "refusal":
            yield Fault("refused", message or "the vendor's filter stopped the answer")
        elif reason == "max_tokens":
            yield Fault("truncated", message or "the answer reached the token limit")
        elif data.get("is_error"):
            yield _fault(message or text_at(data, "result") or "it failed with no message")
        yield End(reason or text_at(data, "subtype"))


def _usage(data: Json) -> Iterator[Event]:
    usage = data.get("usage")
    sent = sum_at(usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    if sent:  # zeros stand for figures that it does not have
        yield Usage(sent, count_at(usage, "output_tokens"), cost=number_at(data, "total_cost_usd") or None)


def _last_try(text: str) -> str:
    """After a dropped stream, grok puts the whole answer straight after the fragment."""
    start = text.find(text[:_OPENING_CHARS], _OPENING_CHARS)
    return text[start:] if start > 0 and text.startswith(text[:start], start) else text


def _fault(message: str) -> Fault:
    message = " ".join(message.replace("\\n", " ").split())
    if "max_tokens_truncation" in message or "truncated by max_tokens" in message:
        return Fault("truncated", "the answer reached the token limit")
    if re.search(r"(?i)empty response|no_visible_content", message):
        return Fault("empty", message)
    return agent_fault(message)


AGENT = Agent(
    name="grok",
    install="npm install -g @xai-official/grok",
    login="grok login",
    launch=launch,
    decoder=GrokDecoder,
    key_env=("XAI_API_KEY",),
    pass_env=("GROK_HOME",),
    flags=lambda _: (
        *_CONFINED,
        *("--prompt-file", "--output-format", "--permission-mode", "--max-turns"),
        *("--tools", "--disallowed-tools", "--system-prompt-override"),
    ),
    login_args=("models",),
    logged_out="not authenticated",
    still_sees="AGENTS.md, hooks and MCP servers set up in ~/.grok, and the skills in ~/.agents",
    can_edit=True,
)
