"""Ollama's native chat."""

import json

from manyeyes.core.lookup import Json, at
from manyeyes.testing.standin.script import ReceivedRequest, ScriptedReply
from manyeyes.testing.standin.wire.base import StreamEvents, Wire

_DONE_REASONS = {"length": "length", "filter": "filter", "pause": "pause"}


class OllamaWire(Wire):
    PATH = r"/api/chat$"
    BASE = ""
    CONTENT_TYPE = "application/x-ndjson"
    KEEP_ALIVE = "\n"

    def streams(self, request: ReceivedRequest) -> bool:
        return at(request.body, "stream") is not False

    def whole(self, reply: ScriptedReply, model: str) -> Json:
        return _last_line(reply, model, content=reply.text, thinking=reply.reasoning)

    def events(self, reply: ScriptedReply, model: str) -> StreamEvents:
        opening = []
        if reply.reasoning:
            opening.append(_line(model, thinking=reply.reasoning))
        opening += self.deltas(reply, model)
        last = _last_line(reply, model)
        return StreamEvents(opening, closing=[last])

    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        return _line(model, content=text)

    def error(self, error: Json) -> Json:
        return {"error": error.get("message", error)}

    def frame(self, event: Json) -> str:
        return json.dumps(event, ensure_ascii=False) + "\n"


def _line(model: str, **fields: object) -> Json:
    """A line of the stream, whose message has those of the fields that are not empty."""
    message: Json = {"role": "assistant", "content": ""}
    for name, value in fields.items():
        if value:
            message[name] = value
    return {"model": model, "created_at": "2026-01-01T00:00:00Z", "message": message, "done": False}


def _last_line(reply: ScriptedReply, model: str, **fields: str) -> Json:
    calls = []
    for name, arguments in reply.tool_calls:
        calls.append({"function": {"name": name, "arguments": arguments}})
    read, written = reply.usage

    line = _line(model, tool_calls=calls, **fields)
    line["done"] = reply.stop != "none"
    line["done_reason"] = _DONE_REASONS.get(reply.stop, "stop")
    line["prompt_eval_count"] = read
    line["eval_count"] = written
    return line
