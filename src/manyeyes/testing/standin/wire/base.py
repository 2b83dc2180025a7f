"""What a protocol provides. The defaults are those of server-sent events."""

import json
from abc import ABC, abstractmethod
from typing import NamedTuple

from manyeyes.core.lookup import Json, at
from manyeyes.testing.standin.script import ReceivedRequest, ScriptedReply

_SHORTEST_PIECE = 23  # characters
_MOST_PIECES = 200  # roughly


class StreamEvents(NamedTuple):
    """A stream in two halves, between which a scripted reply can stall or break."""

    opening: list[Json]  # up to the end of the text
    closing: list[Json]


class Wire(ABC):
    PATH: str  # a pattern that the path of a model call matches
    BASE = "/v1"  # the path of a provider's base URL
    CONTENT_TYPE = "text/event-stream"
    KEEP_ALIVE = ": keep-alive\n\n"
    TRAILER = ""  # follows the last event

    @abstractmethod
    def whole(self, reply: ScriptedReply, model: str) -> Json:
        """The answer when it is not streamed."""

    @abstractmethod
    def events(self, reply: ScriptedReply, model: str) -> StreamEvents:
        """The answer when it is streamed."""

    @abstractmethod
    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        """The event that carries a piece of the text."""

    def deltas(self, reply: ScriptedReply, model: str) -> list[Json]:
        """The text in pieces that split words and lines, as tokens do."""
        size = max(_SHORTEST_PIECE, len(reply.text) // _MOST_PIECES)
        events = []
        for start in range(0, len(reply.text), size):
            piece = reply.text[start : start + size]
            events.append(self.delta(reply, model, piece))
        return events

    def streams(self, request: ReceivedRequest) -> bool:
        return bool(at(request.body, "stream"))

    def error(self, error: Json) -> Json:
        return {"error": error}

    def frame(self, event: Json) -> str:
        """The event as it stands in the stream."""
        data = json.dumps(event, ensure_ascii=False)
        if "type" in event:
            return f"event: {event['type']}\ndata: {data}\n\n"
        return f"data: {data}\n\n"
