"""OpenAI Chat Completions."""

import json

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.script import ScriptedReply
from manyeyes.testing.standin.wire.base import Wire, cost

_REASONS = {"length": "length", "filter": "content_filter", "pause": "pause"}


class Chat(Wire):
    PATH = r"/chat/completions$"
    TRAILER = "data: [DONE]\n\n"

    def whole(self, reply: ScriptedReply, model: str) -> Json:
        message = {"role": "assistant", "content": reply.text, **_reasoning(reply), **_tool_calls(reply)}
        choice = {"index": 0, "message": message, "finish_reason": _reason(reply)}
        return _chunk(model, {}) | {"object": "chat.completion", "choices": [choice], "usage": _usage(reply)}

    def events(self, reply: ScriptedReply, model: str) -> tuple[list[Json], list[Json]]:
        first = _chunk(model, {"role": "assistant", "content": "", **_reasoning(reply)})
        calls = [_chunk(model, _tool_calls(reply))] if reply.tool_calls else []
        usage = _chunk(model, {}) | {"choices": [], "usage": _usage(reply)}
        return [first, *self.deltas(reply, model)], [*calls, _chunk(model, {}, _reason(reply)), usage]

    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        return _chunk(model, {"content": text})


def _chunk(model: str, delta: Json, reason: str | None = None) -> Json:
    choice = {"index": 0, "delta": delta, "finish_reason": reason}
    return {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": model, "choices": [choice]}


def _reason(reply: ScriptedReply) -> str | None:
    return None if reply.stop == "none" else _REASONS.get(reply.stop, "tool_calls" if reply.tool_calls else "stop")


def _reasoning(reply: ScriptedReply) -> Json:
    return {"reasoning_content": reply.reasoning} if reply.reasoning else {}


def _tool_calls(reply: ScriptedReply) -> Json:
    calls = [
        {"index": i, "id": f"call_{i}", "type": "function", "function": {"name": name, "arguments": json.dumps(args)}}
        for i, (name, args) in enumerate(reply.tool_calls)
    ]
    return {"tool_calls": calls} if calls else {}


def _usage(reply: ScriptedReply) -> Json:
    read, written = reply.usage
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written, **cost(reply)}
