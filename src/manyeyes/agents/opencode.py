"""opencode, versions 1 and 2: one program name and one stream of events, but different flags and errors."""

import json
import re
import time
from collections.abc import Iterator

from manyeyes.agents.base import Agent, Decoder, Job, Launch, agent_fault, exit_fault, option
from manyeyes.agents.modes import prompt, turn_cap
from manyeyes.core.events import End, Event, Fault, Note, Restart, Text, ToolCall, Usage
from manyeyes.core.faults import classify
from manyeyes.core.lookup import Json, at, count_at, number_at, sum_at, text_at

_OUR_AGENT = "manyeyes"
_SWITCHED_OFF = ("PROJECT_CONFIG", "CLAUDE_CODE", "EXTERNAL_SKILLS", "AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD")
_EDITING_TOOLS = ("read", "edit", "glob", "grep", "list")
_MAX_DENIALS = 12  # version 1 does not enforce its cap on steps
_V2_CODES = {
    "provider.auth": "auth",
    "provider.quota": "quota",
    "provider.free-limit": "quota",
    "provider.transport": "network",
    "provider.invalid-output": "truncated",
    "output-limit": "truncated",
}
_NO_ROUTE_FIX = "Check that `opencode models` lists the model; if not, update opencode or run `opencode auth login`."


def _is_v1(version: str) -> bool:
    return version.startswith(("0.", "1."))


def launch(job: Job) -> Launch:
    model, effort, instructions = job.channel.model, job.channel.effort, job.scratch / "system.md"
    args = ["run", "--format", "json", "--title", "review", "--agent", _OUR_AGENT]
    if _is_v1(job.version):  # only its log tells that it is sleeping until a limit resets
        args += ["--pure", "--print-logs", "--log-level", "ERROR", *option("-m", model), *option("--variant", effort)]
    else:  # without --standalone it leaves a server running
        args += ["--standalone", *option("-m", f"{model}#{effort}" if model and effort else model)]
    agent: Json = {"mode": "primary", "permission": {"*": "deny"}}  # never `ask`, which ends the run
    config = {"share": "disabled", "autoupdate": False, "snapshot": False, "agent": {_OUR_AGENT: agent}}
    if job.editing:
        agent["permission"] |= dict.fromkeys(_EDITING_TOOLS, "allow")
        config |= {"instructions": [str(job.cwd / "AGENTS.md")], "formatter": False, "lsp": False}
    else:  # by file, since it would expand {file:...} and {env:...} in the text itself
        agent |= {"prompt": f"{{file:{instructions.as_posix()}}}", "steps": turn_cap(job)}
    env = {f"OPENCODE_DISABLE_{name}": "1" for name in _SWITCHED_OFF}
    env |= {"OPENCODE_CONFIG_CONTENT": json.dumps(config, ensure_ascii=False)}
    # The last hides ~/.opencode, whose plugins and MCP servers no switch turns off.
    env |= {"XDG_CONFIG_HOME": str(job.scratch / "config"), "OPENCODE_TEST_HOME": str(job.scratch)}
    if job.channel.billing == "free":  # with its stored logins out of sight, nothing can be billed
        env["XDG_DATA_HOME"] = str(job.scratch / "data")
    return Launch(args, stdin=prompt(job), env=env, files={instructions: job.system})


class OpencodeDecoder(Decoder):
    """There is no closing event: the reason of the last step says how the run ended."""

    def __init__(self) -> None:
        self._reasons: list[str] = []
        self._step_is_silent = True
        self._rejected = False
        self._denials = 0  # in a row
        self._usage = Usage(0, 0, 0, 0)

    def decode(self, data: Json) -> Iterator[Event]:
        kind, part = data.get("type"), data.get("part")
        if kind == "text":
            if self._step_is_silent:
                yield Restart()
            self._step_is_silent = False
            yield Text(text_at(part, "text"))
        elif kind == "tool_use":
            yield from self._tool(part)
        elif kind == "step_finish":
            yield self._add_usage(part)
            yield from self._finish(text_at(part, "reason"))
        elif kind == "error":
            yield _fault(data.get("error"))

    def _tool(self, part: object) -> Iterator[Event]:
        tool, error = text_at(part, "tool"), text_at(part, "state", "error")
        if tool == "invalid":  # what version 1 makes of a call to a tool that it did not offer
            tool, error = text_at(part, "state", "input", "tool"), "unavailable"
        self._rejected = "rejected permission" in error
        denied = re.search(r"(?i)permission|denied|unavailable|(unknown|no) tool|prevents you", error)
        self._denials = self._denials + 1 if denied else 0
        yield ToolCall(tool)
        if denied:
            yield Note(f"denied tool: {tool}")
        if self._denials == _MAX_DENIALS:
            yield Fault("tool_denied", f"it called for a denied tool {_MAX_DENIALS} times in a row")

    def _add_usage(self, part: object) -> Usage:
        tokens = at(part, "tokens")
        given = (count_at(tokens, "input") or 0) + (sum_at(at(tokens, "cache"), "read", "write") or 0)
        step = (given, sum_at(tokens, "output", "reasoning"), count_at(tokens, "reasoning"), number_at(part, "cost"))
        self._usage = Usage._make((old or 0) + (new or 0) for old, new in zip(self._usage, step, strict=True))
        return self._usage._replace(cost=self._usage.cost or None)  # it says 0 for a price that it does not know

    def _finish(self, reason: str) -> Iterator[Event]:
        self._reasons.append(reason)
        self._step_is_silent = True
        if reason == "tool-calls" or (reason == "unknown" and self._reasons.count(reason) == 1):
            return  # it goes on; after `unknown` it would do so for ever
        if reason != "stop":
            yield Fault(
                "refused" if reason == "content-filter" else "truncated", f"the answer stopped early ({reason})"
            )
        yield End(reason)

    def stderr_line(self, line: str) -> Iterator[Event]:
        if "Falling back to default agent" in line:
            yield Fault("cli_changed", "opencode ignored our agent, and would run its own with a shell")
        elif logged := re.search(r'message="stream error" providerID=(\S+) .*?error\.error="(?:\w+: )?(.*)"', line):
            fault = agent_fault(logged[2])
            if logged[1] == "opencode" and logged[2].startswith("Rate limit exceeded"):
                yield Fault("quota", f"opencode's free allowance is used up: {logged[2]}")
            elif fault.code == "quota" or (fault.code == "rate_limited" and not self._reasons):
                yield fault

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        if exit_code or not self._reasons:
            yield exit_fault(exit_code, stderr)
        elif self._reasons[-1] == "unknown":
            yield Fault("truncated", "the stream ended with no finish reason")
        else:
            yield Fault("tool_denied" if self._rejected else "max_turns", "it ended on a tool call, with no answer")


def _fault(error: object) -> Fault:
    details = at(error, "data") or error  # version 1 nests them
    kind, message = text_at(error, "type"), text_at(details, "message") or text_at(error, "name") or "it failed"
    if kind == "provider.no-route" or message.startswith("Unexpected server error"):
        return Fault("not_logged_in", f"no login serves this model, or it is unknown: {message}", fix=_NO_ROUTE_FIX)
    status = count_at(details, "statusCode") or count_at(details, "status")
    body = text_at(details, "responseBody") or text_at(details, "response", "body")
    fault = agent_fault(message, status)
    code = _V2_CODES.get(kind) or classify(message, status=status, body=body).code
    header = text_at(details, "responseHeaders", "retry-after")
    wait = float(header) if re.fullmatch(r"\d{1,9}", header) else (number_at(details, "retryAfterMs") or 0) / 1000
    if code == "quota":
        return Fault(code, message, resets_at=time.time() + wait if wait else None)
    return Fault(code, message, fault.retryable and code == fault.code, wait or None)


AGENT = Agent(
    name="opencode",
    install="npm install -g opencode-ai",
    login="opencode auth login",
    launch=launch,
    decoder=OpencodeDecoder,
    key_env=("OPENCODE_API_KEY",),
    pass_env=("OPENCODE_GIT_BASH_PATH",),
    help_args=("run", "--help"),
    flags=lambda version: (
        *("--format", "--title", "--agent"),
        *(("--pure", "--variant", "--print-logs") if _is_v1(version) else ("--standalone",)),
    ),
    can_edit=True,
)
