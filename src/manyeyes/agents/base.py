"""What an adapter provides."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from manyeyes.core.channel import Channel
from manyeyes.core.events import Event, Fault
from manyeyes.core.faults import classify
from manyeyes.core.lookup import Json, parse_json

_REJECTED_FLAG = (
    r"(?i)(unknown|unexpected|unrecognized|no such) (option|argument|flag|feature)|provided but not defined"
)
_JOINER = "\u2060"


@dataclass(frozen=True)
class Job:
    channel: Channel
    system: str
    user: str
    cwd: Path  # new and empty
    scratch: Path  # private, beside cwd: for files that the program needs and the model must not find
    env: Mapping[str, str] = field(default_factory=dict)  # what the child inherits
    fields: Mapping[str, str] = field(default_factory=dict)
    version: str = ""
    editing: bool = False  # cwd is a throwaway copy of a repository, which the agent is to change


@dataclass(frozen=True)
class Launch:
    args: Sequence[str]
    stdin: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[Path, str] = field(default_factory=dict)  # written before the start


class Decoder:
    """Reads JSON lines, and passes over banners between them."""

    _lost_an_event = False  # no fault at the very end, where the way the program ended says more

    def line(self, line: str) -> Iterator[Event]:
        if isinstance(data := parse_json(line), dict):
            if self._lost_an_event:
                yield Fault("truncated", "a line of its output was broken JSON, so part of the answer may be missing")
            yield from self.decode(data)
        elif line.startswith('{"'):
            self._lost_an_event = True

    def decode(self, data: Json) -> Iterator[Event]:
        yield from ()

    def unfinished(self, line: str) -> str:
        """What a line that no newline has ended adds to the answer."""
        return ""

    def stderr_line(self, line: str) -> Iterator[Event]:
        yield from ()

    def exited(self, exit_code: int | None, stderr: str) -> Iterator[Event]:
        """The program has ended with neither a terminal event nor a fault."""
        yield exit_fault(exit_code, stderr)


def exit_fault(exit_code: int | None, stderr: str) -> Fault:
    """Names a failure from the little that a program left on stderr."""
    lines = [line.strip() for line in stderr.splitlines() if line.strip()]
    if rejected := next((line for line in lines if re.search(_REJECTED_FLAG, line)), None):
        return Fault("cli_changed", rejected)
    detail = f"exit {exit_code}: {stderr.strip() or 'it ended without a result, and said nothing on stderr'}"
    if exit_code in (126, 127):
        return Fault("no_binary", detail)
    return agent_fault(detail)


def agent_fault(detail: str, status: int | None = None) -> Fault:
    """Retryable only for a rate limit or a server's error: anything else that ends a program will end it again."""
    fault = classify(detail, status=status)
    server_failed = (status or 0) >= 500 or re.search(r"(?i)\b(50[023]|529|overloaded)\b", detail) is not None
    return fault._replace(retryable=fault.code == "rate_limited" or (fault.code == "vendor_error" and server_failed))


@dataclass(frozen=True, kw_only=True)
class Adapter:
    launch: Callable[[Job], Launch]
    decoder: Callable[[], Decoder]
    pass_env: tuple[str, ...] = ()  # beyond the common list; a trailing * matches a prefix


@dataclass(frozen=True)
class Permissions:
    """A settings file of the user's, for a CLI that no flag confines."""

    file: str  # below the home folder
    fault: Callable[[str, str], Fault | None]  # given the version and the file's text


@dataclass(frozen=True, kw_only=True)
class Agent(Adapter):
    """A vendor's CLI."""

    name: str
    install: str
    login: str
    key_env: tuple[str, ...] = ()  # passed only to a channel whose billing is `paid`
    help_args: tuple[str, ...] = ("--help",)
    flags: Callable[[str], Sequence[str]]  # that the help of this version must list
    login_args: tuple[str, ...] = ()
    logged_out: str = ""  # a pattern in what login_args prints
    permissions: Permissions | None = None
    still_sees: str = ""  # what cannot be kept from it
    caution: str = ""  # a warning for the plan
    has_web: bool = False
    can_edit: bool = False  # it has an editing mode that keeps its writes inside the working folder


def option(flag: str, value: object) -> list[str]:
    return [flag, str(value)] if value else []


def without_mentions(prompt: str) -> str:
    """An invisible character after each `@`, for a CLI that would attach the file that `@path` names."""
    return prompt.replace("@", f"@{_JOINER}")


def with_mentions(answer: str) -> str:
    """Undoes `without_mentions`, so that quotes match the material."""
    return answer.replace(f"@{_JOINER}", "@")


def version_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", version)[:3]))
