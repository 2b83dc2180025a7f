"""Google's Antigravity CLI, written from its documentation and never run against the program."""

import json
from collections.abc import Iterator

from manyeyes.agents.base import (
    Agent,
    Decoder,
    Job,
    Launch,
    Permissions,
    agent_fault,
    exit_fault,
    option,
    version_numbers,
    with_mentions,
    without_mentions,
)
from manyeyes.core.events import End, Event, Fault, Note, Text, Thinking, ToolCall, Usage
from manyeyes.core.lookup import Json, at, count_at, parse_json, text_at
from manyeyes.core.patterns import lazy

SETTINGS_FILE = ".gemini/antigravity-cli/settings.json"
DENIED = ("write_file(*)", "command(*)", "mcp(*)", "read_url(*)")  # with commands left on, it writes through the shell
ENV = {"AGY_CLI_DISABLE_AUTO_UPDATE": "true"}  # it ignores the value 1
_FLAGS = ("--input-format", "--output-format", "--print-timeout", "--disable-slash-commands")
_SPARE_SECONDS = 60  # its own timeout passes for success, so ours must come first
_NO_LOGIN = lazy(r"(?i)authentication required|keyring is locked")


def takes_settings(version: str) -> bool:
    """From the first version known to have --settings."""
    return version_numbers(version) >= (1, 5, 12)


def missing_rules(settings: object) -> list[str]:
    denied = at(settings, "permissions", "deny")
    return [rule for rule in DENIED if not isinstance(denied, list) or rule not in denied]


def permissions_fault(version: str, settings: str) -> Fault | None:
    if takes_settings(version) or not (missing := missing_rules(parse_json(settings))):
        return None
    detail = f"agy {version or '(unknown version)'} takes its permissions from ~/{SETTINGS_FILE}"
    fix = "Update agy, or run `manyeyes doctor --fix agy`."
    return Fault("bad_config", f"{detail}, which does not deny {', '.join(missing)}", fix=fix)


def launch(job: Job) -> Launch:
    channel = job.channel
    args = ["--input-format", "stream-json", "--output-format", "stream-json", "--disable-slash-commands"]
    args += ["--print-timeout", f"{int(channel.timeout) + _SPARE_SECONDS}s", *option("--model", channel.model)]
    if not channel.model.endswith(("-low", "-medium", "-high")):  # such a name sets the effort, and rejects another
        args += option("--effort", channel.effort)
    if takes_settings(job.version):
        args += ["--settings", json.dumps({"permissions": {"deny": [*DENIED, "read_file(*)"]}})]
    message = {"event": "user", "message": {"content": without_mentions(f"{job.system}\n\n{job.user}")}}
    return Launch(args, stdin=json.dumps(message) + "\n", env=ENV)


class AgyDecoder(Decoder):
    def __init__(self) -> None:
        self._failure: Fault | None = None

    def decode(self, data: Json) -> Iterator[Event]:
        if data.get("event") == "result":
            yield from self._result(data.get("result"))
        elif data.get("event") == "step_update":
            step = data.get("step_update")
            tool = text_at(step, "tool_info", "name")
            yield ToolCall(tool) if tool and at(step, "state") != "ACTIVE" else Thinking(0)

    def stderr_line(self, line: str) -> Iterator[Event]:
        if "auto-denied" in line:
            yield Note(line.strip())
        elif line.startswith("AGY_ERROR:") or _NO_LOGIN.search(line):
            self._failure = fault_of(line.removeprefix("AGY_ERROR:").strip())
            if self._failure.code in ("auth", "not_logged_in"):  # it would wait for a login in the browser
                yield self._failure

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        fault = exit_fault(exit_code, stderr)
        yield self._failure or (fault_of(fault.detail) if fault.code in ("vendor_error", "unknown_model") else fault)

    def _result(self, result: object) -> Iterator[Event]:
        status, text, denied = text_at(result, "status"), text_at(result, "response"), at(result, "denied_actions")
        names = ("input_tokens", "output_tokens", "thinking_tokens")
        yield Usage(*(count_at(result, "usage", name) for name in names))
        yield Text(with_mentions(text))
        if denied:
            yield Note(f"denied tool: {json.dumps(denied)}")
        if status != "SUCCESS":
            error = at(result, "error")
            message = error if isinstance(error, str) else json.dumps(error)
            yield fault_of(message) if error else self._failure or Fault("vendor_error", f"it ended as {status!r}")
        elif not text.strip():
            yield Fault("tool_denied", "agy reported success with no text, as it does when a tool is denied")
        elif denied:  # the verdict still keeps a whole answer
            yield Fault("tool_denied", "agy was denied a tool")
        yield End(status)


def fault_of(message: str) -> Fault:
    if _NO_LOGIN.search(message):
        return Fault("not_logged_in", message, fix="Unlock the keyring." if "keyring" in message else "")
    if "invalid model selection" in message:
        return Fault("unknown_model", message, fix="`agy models` lists this account's models; choose one with --set.")
    return Fault("quota", message) if "RESOURCE_EXHAUSTED" in message else agent_fault(message)


AGENT = Agent(
    name="agy",
    install="see https://antigravity.google/docs/cli",
    login="agy",
    launch=launch,
    decoder=AgyDecoder,
    flags=lambda version: (*_FLAGS, "--settings") if takes_settings(version) else _FLAGS,
    permissions=Permissions(SETTINGS_FILE, permissions_fault),
    still_sees="its own instruction files, hooks and MCP servers; before 1.5.12, any file that it chooses to read",
    caution="agy is unverified (written from its documentation), and may go on to spend AI credits "
    "once its weekly limit is used",
)
