"""Ollama's native chat."""

import json

from manyeyes.core.lookup import Json, at
from manyeyes.testing.standin.script import ReceivedRequest, ScriptedReply
from manyeyes.testing.standin.wire.base import Wire


class Ollama(Wire):
    PATH = r"/api/chat$"
    BASE = ""
    CONTENT_TYPE = "application/x-ndjson"
    KEEP_ALIVE = "\n"

    def streams(self, request: ReceivedRequest) -> bool:
        return at(request.body, "stream") is not False

    def whole(self, reply: ScriptedReply, model: str) -> Json:
        return _last(reply, model, content=reply.text, thinking=reply.reasoning)

    def events(self, reply: ScriptedReply, model: str) -> tuple[list[Json], list[Json]]:
        thoughts = [_line(model, thinking=reply.reasoning)] if reply.reasoning else []
        return thoughts + self.deltas(reply, model), [_last(reply, model)]

    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        return _line(model, content=text)

    def error(self, error: Json) -> Json:
        return {"error": error.get("message", error)}

    def frame(self, event: Json) -> str:
        return json.dumps(event, ensure_ascii=False) + "\n"


def _line(model: str, **fields: object) -> Json:
    message = {"role": "assistant", "content": "", **{name: value for name, value in fields.items() if value}}
    return {"model": model, "created_at": "2026-01-01T00:00:00Z", "message": message, "done": False}


def _last(reply: ScriptedReply, model: str, **fields: str) -> Json:
    calls = [{"function": {"name": name, "arguments": args}} for name, args in reply.tool_calls]
    return _line(model, tool_calls=calls, **fields) | {
        "done": reply.stop != "none",
        "done_reason": reply.stop if reply.stop in ("length", "filter", "pause") else "stop",
        "prompt_eval_count": reply.usage[0],
        "eval_count": reply.usage[1],
    }
