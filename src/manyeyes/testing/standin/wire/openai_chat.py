"""OpenAI Chat Completions."""

import json

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.script import ScriptedReply
from manyeyes.testing.standin.wire.base import StreamEvents, Wire

_FINISH_REASONS = {"length": "length", "filter": "content_filter", "pause": "pause", "none": None}


class OpenAiChatWire(Wire):
    PATH = r"/chat/completions$"
    TRAILER = "data: [DONE]\n\n"

    def whole(self, reply: ScriptedReply, model: str) -> Json:
        message = _message(reply, content=reply.text)
        if reply.tool_calls:
            message["tool_calls"] = _tool_calls(reply)
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(reply)}
        return _envelope("chat.completion", model, choices=[choice], usage=_usage(reply))

    def events(self, reply: ScriptedReply, model: str) -> StreamEvents:
        first_delta = _message(reply, content="")
        opening = [_chunk(model, first_delta)]
        opening += self.deltas(reply, model)

        closing = []
        if reply.tool_calls:
            closing.append(_chunk(model, {"tool_calls": _tool_calls(reply)}))
        closing.append(_chunk(model, {}, finish_reason=_finish_reason(reply)))
        closing.append(_envelope("chat.completion.chunk", model, choices=[], usage=_usage(reply)))
        return StreamEvents(opening, closing)

    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        return _chunk(model, {"content": text})


def _envelope(kind: str, model: str, **fields: object) -> Json:
    return {"id": "chatcmpl-1", "object": kind, "created": 1, "model": model, **fields}


def _chunk(model: str, delta: Json, finish_reason: str | None = None) -> Json:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return _envelope("chat.completion.chunk", model, choices=[choice])


def _message(reply: ScriptedReply, content: str) -> Json:
    message = {"role": "assistant", "content": content}
    if reply.reasoning:
        message["reasoning_content"] = reply.reasoning
    return message


def _finish_reason(reply: ScriptedReply) -> str | None:
    if reply.stop in _FINISH_REASONS:
        return _FINISH_REASONS[reply.stop]
    if reply.tool_calls:
        return "tool_calls"
    return "stop"


def _tool_calls(reply: ScriptedReply) -> list[Json]:
    calls = []
    for index, (name, arguments) in enumerate(reply.tool_calls):
        function = {"name": name, "arguments": json.dumps(arguments)}
        calls.append({"index": index, "id": f"call_{index}", "type": "function", "function": function})
    return calls


def _usage(reply: ScriptedReply) -> Json:
    read, written = reply.usage
    usage: Json = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    if reply.cost is not None:
        usage["cost"] = reply.cost
    return usage
