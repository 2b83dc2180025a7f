"""Anthropic Messages."""

import json
import os

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.script import ScriptedReply
from manyeyes.testing.standin.wire.base import Wire

_REASONS = {"length": "max_tokens", "filter": "refusal", "pause": "pause_turn", "none": None}


class Messages(Wire):
    PATH = r"/messages$"
    KEEP_ALIVE = 'event: ping\ndata: {"type": "ping"}\n\n'

    def whole(self, reply: ScriptedReply, model: str) -> Json:
        return {
            **{"type": "message", "role": "assistant", "model": model, "stop_sequence": None},
            "id": f"msg_{os.urandom(6).hex()}",
            "content": _blocks(reply),
            "stop_reason": _REASONS.get(reply.stop, "tool_use" if reply.tool_calls else "end_turn"),
            "usage": {"input_tokens": reply.usage[0], "output_tokens": reply.usage[1]},
        }

    def events(self, reply: ScriptedReply, model: str) -> tuple[list[Json], list[Json]]:
        message = self.whole(reply, model)
        started: Json = message | {"content": [], "stop_reason": None, "usage": message["usage"] | {"output_tokens": 1}}
        opening: list[Json] = [{"type": "message_start", "message": started}]
        closing: list[Json] = []
        for index, block in enumerate(message["content"]):
            stop = {"type": "content_block_stop", "index": index}
            if block["type"] == "text":
                opening += [_start(index, block | {"text": ""}), *self.deltas(reply, model)]
                closing.append(stop)
            elif block["type"] == "thinking":
                opening.append(_start(index, block | {"thinking": "", "signature": ""}))
                opening += [_delta(index, f"{name}_delta", **{name: block[name]}) for name in ("thinking", "signature")]
                opening.append(stop)
            else:
                arguments = _delta(index, "input_json_delta", partial_json=json.dumps(block["input"]))
                closing += [_start(index, block | {"input": {}}), arguments, stop]
        end = {"stop_reason": message["stop_reason"], "stop_sequence": None}
        closing.append({"type": "message_delta", "delta": end, "usage": {"output_tokens": reply.usage[1]}})
        return opening, [*closing, {"type": "message_stop"}]

    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        return _delta(1 if reply.reasoning else 0, "text_delta", text=text)

    def error(self, error: Json) -> Json:
        return {"type": "error", "error": error}


def _start(index: int, block: Json) -> Json:
    return {"type": "content_block_start", "index": index, "content_block": block}


def _delta(index: int, kind: str, **fields: str) -> Json:
    return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **fields}}


def _blocks(reply: ScriptedReply) -> list[Json]:
    blocks: list[Json] = []
    if reply.reasoning:
        blocks.append({"type": "thinking", "thinking": reply.reasoning, "signature": "c2lnbmVk"})
    if reply.text:
        blocks.append({"type": "text", "text": reply.text})
    for name, args in reply.tool_calls:  # claude drops a call whose id it has seen before
        blocks.append({"type": "tool_use", "id": f"toolu_{os.urandom(6).hex()}", "name": name, "input": args})
    return blocks
