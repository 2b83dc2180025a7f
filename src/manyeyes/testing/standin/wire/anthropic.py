"""Anthropic Messages."""

import json
import os

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.script import ScriptedReply
from manyeyes.testing.standin.wire.base import StreamEvents, Wire

_STOP_REASONS = {"length": "max_tokens", "filter": "refusal", "pause": "pause_turn", "none": None}


class AnthropicWire(Wire):
    PATH = r"/messages$"
    KEEP_ALIVE = 'event: ping\ndata: {"type": "ping"}\n\n'

    def whole(self, reply: ScriptedReply, model: str) -> Json:
        read, written = reply.usage
        return {
            "type": "message",
            "role": "assistant",
            "model": model,
            "stop_sequence": None,
            "id": _new_id("msg"),
            "content": _blocks(reply),
            "stop_reason": _stop_reason(reply),
            "usage": {"input_tokens": read, "output_tokens": written},
        }

    def events(self, reply: ScriptedReply, model: str) -> StreamEvents:
        read, written = reply.usage
        started = self.whole(reply, model)
        started["content"] = []
        started["stop_reason"] = None
        started["usage"] = {"input_tokens": read, "output_tokens": 1}
        opening: list[Json] = [{"type": "message_start", "message": started}]
        closing: list[Json] = []

        for index, block in enumerate(_blocks(reply)):
            if block["type"] == "thinking":
                opening += _thinking_events(index, block)
            elif block["type"] == "text":
                opening.append(_block_start(index, block, text=""))
                opening += self.deltas(reply, model)
                closing.append(_block_stop(index))
            else:
                closing += _tool_events(index, block)

        ending = {"stop_reason": _stop_reason(reply), "stop_sequence": None}
        closing.append({"type": "message_delta", "delta": ending, "usage": {"output_tokens": written}})
        closing.append({"type": "message_stop"})
        return StreamEvents(opening, closing)

    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        index = 1 if reply.reasoning else 0
        return _block_delta(index, "text_delta", text=text)

    def error(self, error: Json) -> Json:
        return {"type": "error", "error": error}


def _blocks(reply: ScriptedReply) -> list[Json]:
    blocks: list[Json] = []
    if reply.reasoning:
        blocks.append({"type": "thinking", "thinking": reply.reasoning, "signature": "c2lnbmVk"})
    if reply.text:
        blocks.append({"type": "text", "text": reply.text})
    for name, arguments in reply.tool_calls:
        call_id = _new_id("toolu")  # claude drops a call whose id it has seen before
        blocks.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
    return blocks


def _stop_reason(reply: ScriptedReply) -> str | None:
    if reply.stop in _STOP_REASONS:
        return _STOP_REASONS[reply.stop]
    if reply.tool_calls:
        return "tool_use"
    return "end_turn"


def _thinking_events(index: int, block: Json) -> list[Json]:
    return [
        _block_start(index, block, thinking="", signature=""),
        _block_delta(index, "thinking_delta", thinking=block["thinking"]),
        _block_delta(index, "signature_delta", signature=block["signature"]),
        _block_stop(index),
    ]


def _tool_events(index: int, block: Json) -> list[Json]:
    arguments = json.dumps(block["input"])
    return [
        _block_start(index, block, input={}),
        _block_delta(index, "input_json_delta", partial_json=arguments),
        _block_stop(index),
    ]


def _block_start(index: int, block: Json, **emptied: object) -> Json:
    """A block starts with those fields empty that its deltas will fill."""
    return {"type": "content_block_start", "index": index, "content_block": block | emptied}


def _block_delta(index: int, kind: str, **fields: str) -> Json:
    delta = {"type": kind, **fields}
    return {"type": "content_block_delta", "index": index, "delta": delta}


def _block_stop(index: int) -> Json:
    return {"type": "content_block_stop", "index": index}


def _new_id(prefix: str) -> str:
    return f"{prefix}_{os.urandom(6).hex()}"
