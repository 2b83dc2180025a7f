"""What the stand-in was asked, and what it is told to answer."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.samples import GOOD_REVIEW

Stop = Literal["normal", "length", "filter", "pause", "none", "cut"]


@dataclass(frozen=True)
class ReceivedRequest:
    method: str
    path: str  # with its query
    headers: Mapping[str, str]  # names in lower case
    body: Any  # parsed if it is JSON, else text
    model: str = ""
    protocol: str = ""  # empty unless this is a model call

    @property
    def text(self) -> str:
        return "\n".join(_strings(self.body))


@dataclass(frozen=True)
class ScriptedReply:
    text: str = GOOD_REVIEW
    _: KW_ONLY
    stop: Stop = "normal"  # "none": the body ends with no terminal event; "cut": the connection drops
    reasoning: str = ""
    status: int = 200
    body: Json | list[Any] | str | bytes | None = None  # sent as it is, in place of the protocol
    headers: Mapping[str, str] = field(default_factory=dict)
    stream_error: Json | None = None  # an error object after the text, inside the 200
    delay: float = 0
    hold: threading.Event | None = None  # awaited before answering
    hang: bool = False  # after the text, keep-alives for ever
    endless: bool = False  # the text, again and again
    served_model: str = ""
    usage: tuple[int, int] = (100, 50)
    cost: float | None = None
    tool_calls: Sequence[tuple[str, Json]] = ()


Scripted: TypeAlias = "ScriptedReply | str | Callable[[ReceivedRequest], Scripted]"


def resolve(scripted: Scripted, request: ReceivedRequest) -> ScriptedReply:
    while callable(scripted):
        scripted = scripted(request)
    return ScriptedReply(scripted) if isinstance(scripted, str) else scripted


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
