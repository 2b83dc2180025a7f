"""Google's Gemini CLI."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from manyeyes.agents.base import Agent, Decoder, Job, Launch, agent_fault, exit_fault, option
from manyeyes.agents.modes import prompt, turn_cap
from manyeyes.core.events import End, Event, Fault, Note, Restart, Served, Text, ToolCall, Usage
from manyeyes.core.lookup import Json, at, count_at, text_at

_EDITING_TOOLS = ("read_file", "list_directory", "glob", "grep_search", "write_file", "replace", "activate_skill")
_NO_LOGIN_EXIT = 41
_OWN_WORDS = (
    ("max_turns", "max session turns"),
    ("empty", "empty response"),
    ("truncated", "without a finish reason"),
    ("unknown_model", "unexpected model name"),
    ("network", r"API Error: terminated"),
    ("cli_changed", "not running in a trusted directory"),
)


def launch(job: Job) -> Launch:
    """A private home keeps out the user's GEMINI.md, hooks, extensions and .env files, and holds our settings."""
    policy, instructions, home = job.scratch / "policy.toml", job.scratch / "system.md", job.scratch / "home"
    # --skip-trust lets it run, yet the working folder's own settings stay unread.
    args = ["-o", "stream-json", "--skip-trust", "-e", "none", "--allowed-mcp-server-names", "none"]
    args += ["--policy", str(policy), *option("-m", job.channel.model)]
    env = {"GEMINI_CLI_HOME": str(home), "GEMINI_CLI_NO_RELAUNCH": "true", "NO_BROWSER": "true"}
    env |= dict.fromkeys(("TMPDIR", "TEMP"), str(job.scratch))  # its error reports hold the whole prompt
    files = {policy: _policy(job), home / ".gemini" / "settings.json": json.dumps(_settings(job))}
    if job.editing:
        args += ["--approval-mode", "auto_edit"]
    else:
        env["GEMINI_SYSTEM_MD"], files[instructions] = str(instructions), job.system
    if not job.channel.paid:
        own_home = job.env.get("GEMINI_CLI_HOME") or job.env.get("USERPROFILE") or job.env.get("HOME", "")
        env["GOOGLE_APPLICATION_CREDENTIALS"] = str(Path(own_home, ".gemini", "oauth_creds.json"))
    return Launch(args, stdin=prompt(job), env=env, files=files)


def _policy(job: Job) -> str:
    allowed = [*(_EDITING_TOOLS if job.editing else ()), *(["google_web_search"] if job.channel.web else [])]
    rules = [("*", "deny", 998), *((tool, "allow", 999) for tool in allowed)]
    return "".join('[[rule]]\ntoolName = "{}"\ndecision = "{}"\npriority = {}\n'.format(*rule) for rule in rules)


def _settings(job: Job) -> Json:
    channel = job.channel
    settings: Json = {
        "security": {"auth": {"selectedType": "gemini-api-key" if channel.paid else "oauth-personal"}},
        "privacy": {"usageStatisticsEnabled": False},
        "hooksConfig": {"enabled": False},
        "skills": {"enabled": job.editing},
        "advanced": {"ignoreLocalEnv": True},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 2},
        "context": {"includeDirectoryTree": job.editing},
        "model": {"maxSessionTurns": turn_cap(job) or -1},
    }
    if channel.effort and channel.model:
        level = "HIGH" if channel.effort in ("xhigh", "max") else channel.effort.upper()
        config = {"generateContentConfig": {"thinkingConfig": {"thinkingLevel": level}}}
        settings["modelConfigs"] = {"customOverrides": [{"match": {"model": channel.model}, "modelConfig": config}]}
    return settings


class GeminiDecoder(Decoder):
    """It gives no stop reason and may exit 0 on an error, so `result.status` and the end marker decide."""

    def __init__(self) -> None:
        self._tool = ""  # the last one called since any text
        self._error = ""

    def decode(self, data: Json) -> Iterator[Event]:
        kind = data.get("type")
        if kind == "message" and data.get("role") == "assistant":
            if self._tool:
                yield Restart()
            self._tool = ""
            yield Text(text_at(data, "content"))
        elif kind == "tool_use":
            self._tool = text_at(data, "tool_name") or "unnamed"
            yield ToolCall(self._tool)
        elif kind == "tool_result" and text_at(data, "error", "type") in ("tool_not_registered", "policy_violation"):
            yield Note(f"denied tool: {self._tool}")
        elif kind == "error":
            self._error = text_at(data, "message")
        elif kind == "result":
            yield from self._result(data)

    def _result(self, data: Json) -> Iterator[Event]:
        stats = data.get("stats")
        given, total, shown = (count_at(stats, f"{part}_tokens") or 0 for part in ("input", "total", "output"))
        if total:  # `output_tokens` leaves out thinking
            yield Usage(given, max(total - given, shown), max(total - given - shown, 0))
        if total and isinstance(models := at(stats, "models"), dict) and models:
            yield Served(max(models, key=lambda model: count_at(models, model, "output_tokens") or 0))
        if data.get("status") == "success":
            yield End("success")
            return
        self._error = text_at(data, "error", "message") or self._error or "it failed with no message"
        if (fault := _fault(self._error)).code != "vendor_error":  # else the exit code will say more
            yield fault
            yield End("error")

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        if exit_code == _NO_LOGIN_EXIT:
            yield Fault("not_logged_in", stderr.strip() or f"exit {exit_code}")
        elif self._error:
            # After an HTTP error, the exit code is the status modulo 256.
            yield _fault(self._error, exit_code + 256 if exit_code and exit_code + 256 >= 400 else None)
        else:
            fault = exit_fault(exit_code, stderr)
            yield fault._replace(code=_own_code(stderr) or fault.code)


def _own_code(message: str) -> str:
    return next((code for code, words in _OWN_WORDS if re.search(words, message)), "")


def _fault(message: str, status: int | None = None) -> Fault:
    code = _own_code(message)
    return Fault(code, message) if code else agent_fault(message, status)


AGENT = Agent(
    name="gemini",
    install="npm install -g @google/gemini-cli",
    login="gemini",
    launch=launch,
    decoder=GeminiDecoder,
    key_env=("GEMINI_API_KEY",),
    pass_env=("GEMINI_CLI_HOME", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_PROJECT_ID"),
    flags=lambda _: ("--output-format", "--skip-trust", "--extensions", "--allowed-mcp-server-names", "--policy"),
    has_web=True,
    can_edit=True,
)
