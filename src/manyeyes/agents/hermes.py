"""Nous Research's Hermes Agent."""

import json
import re
from collections.abc import Iterator

from manyeyes.agents.base import Agent, Decoder, Job, Launch, agent_fault, exit_fault, option
from manyeyes.core.events import End, Event, Fault, Text
from manyeyes.core.patterns import lazy

_ENV = {
    "HERMES_SAFE_MODE": "1",  # no plugins, hooks or MCP; the flag of that name would also hide the chosen provider
    "PYTHONUTF8": "1",
}
_SETTINGS = {
    "display": {"show_reasoning": False},  # or the reasoning runs into the answer, with nothing between them
    "security": {"tirith_enabled": False},  # a scanner of shell commands, which it would download
}
_CONTINUATIONS = 4  # after a token limit; each counts as a turn, and must not pass for a want of turns
_NOTICE = lazy(r" +⚠|⚠\ufe0f?( No reply|  )")  # narrow, since a finding may open with the same sign
_ERROR = lazy(r"HTTP [45]\d\d\b|API call failed|Error( code)?: |Billing or credits|It looks like Hermes")
_NO_LOGIN = lazy(r"(?i)No (inference provider|API keys?)\b|isn't configured yet|not logged in")


def launch(job: Job) -> Launch:
    """`chat`, since `-z` ignores both --ignore-rules and the limit of turns. Neither reads stdin or a file."""
    prompt = f"{job.system}\n\n{job.user}".replace("\0", "\ufffd")
    turns = job.channel.max_turns + _CONTINUATIONS
    args = ["chat", "--quiet", "--ignore-rules", "--toolsets", "todo", "--max-turns", str(turns)]
    args += [*option("--model", job.channel.model), f"--query={prompt}"]
    env = _ENV | {"HERMES_MANAGED_DIR": str(job.scratch)}  # settings there are laid over the user's
    return Launch(args, env=env, files={job.scratch / "config.yaml": json.dumps(_SETTINGS)})


class HermesDecoder(Decoder):
    """Notices, errors and the answer share stdout, whatever the exit code. Its own lines come first."""

    def __init__(self) -> None:
        self._answering = False
        self._notice: Fault | None = None
        self._held = ""  # it reads as an error, unless an answer follows

    def line(self, line: str) -> Iterator[Event]:
        if self._answering:
            yield Text(f"{self._held}{line}\n")
            self._held = ""
        elif _NOTICE.match(line):
            self._notice = _named_notice(line.strip()) or self._notice
        elif _ERROR.match(line) or _NO_LOGIN.match(line):
            self._notice, self._held, self._answering = _fault(line), line + "\n", True
        elif line.strip():
            self._answering = True
            yield Text(line + "\n")

    def unfinished(self, line: str) -> str:
        return line

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        stderr = re.sub(r"(?m)^session_id: .*", "", stderr).strip()
        if self._notice:
            yield self._notice
        elif _NO_LOGIN.search(stderr) or _ERROR.match(stderr):
            yield _fault(stderr)
        elif exit_code != 0:
            yield exit_fault(exit_code, stderr)
        yield End(f"exit {exit_code}")


def _named_notice(line: str) -> Fault | None:
    if "No reply" in line:
        return Fault("empty", "the model returned no text, however often hermes asked")
    if "maximum iterations" in line:
        return Fault("max_turns", "it reached its limit of turns")
    return _fault(line) if _NO_LOGIN.search(line) else None


def _fault(message: str) -> Fault:
    if _NO_LOGIN.search(message):
        return Fault("not_logged_in", message)
    if "truncated" in message:
        return Fault("truncated", message)
    return agent_fault(message)._replace(retryable=False)  # hermes has made its own three tries


AGENT = Agent(
    name="hermes",
    install="pipx install hermes-agent",
    login="hermes model",
    launch=launch,
    decoder=HermesDecoder,
    pass_env=("HERMES_HOME",),
    help_args=("chat", "--help"),
    flags=lambda _: ("--query", "--quiet", "--ignore-rules", "--toolsets", "--max-turns"),
    still_sees="the keys stored in ~/.hermes",
    caution="hermes bills the provider that it is set up with, outside --max-cost, and shows the prompt in `ps`",
)
