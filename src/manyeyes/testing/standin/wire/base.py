"""What a protocol provides. The defaults are those of server-sent events."""

import json
from abc import ABC, abstractmethod

from manyeyes.core.lookup import Json, at
from manyeyes.testing.standin.script import ReceivedRequest, ScriptedReply


class Wire(ABC):
    PATH: str  # a pattern
    BASE = "/v1"
    CONTENT_TYPE = "text/event-stream"
    KEEP_ALIVE = ": keep-alive\n\n"
    TRAILER = ""

    @abstractmethod
    def whole(self, reply: ScriptedReply, model: str) -> Json:
        """The answer when it is not streamed."""

    @abstractmethod
    def events(self, reply: ScriptedReply, model: str) -> tuple[list[Json], list[Json]]:
        """The events up to the end of the text, and those that close the answer."""

    @abstractmethod
    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        """The event that carries a piece of the text."""

    def deltas(self, reply: ScriptedReply, model: str) -> list[Json]:
        """The text in pieces that split words and lines, as tokens do."""
        size = max(23, len(reply.text) // 200)
        return [self.delta(reply, model, reply.text[i : i + size]) for i in range(0, len(reply.text), size)]

    def streams(self, request: ReceivedRequest) -> bool:
        return bool(at(request.body, "stream"))

    def error(self, error: Json) -> Json:
        return {"error": error}

    def frame(self, event: Json) -> str:
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n"


def cost(reply: ScriptedReply) -> Json:
    return {} if reply.cost is None else {"cost": reply.cost}
