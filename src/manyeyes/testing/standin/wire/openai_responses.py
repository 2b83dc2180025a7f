"""OpenAI Responses."""

import json

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.script import ScriptedReply
from manyeyes.testing.standin.wire.base import Wire, cost

_INCOMPLETE = {"length": "max_output_tokens", "filter": "content_filter", "pause": "steered"}


class Responses(Wire):
    PATH = r"/responses$"

    def whole(self, reply: ScriptedReply, model: str) -> Json:
        reason = _INCOMPLETE.get(reply.stop)
        return {
            **{"id": "resp_1", "object": "response", "created_at": 1, "model": model},
            **{"parallel_tool_calls": True, "tool_choice": "auto", "tools": []},
            "status": "incomplete" if reason else "in_progress" if reply.stop == "none" else "completed",
            "incomplete_details": {"reason": reason} if reason else None,
            "output": _items(reply),
            "usage": _usage(reply),
        }

    def events(self, reply: ScriptedReply, model: str) -> tuple[list[Json], list[Json]]:
        response = self.whole(reply, model)
        started: Json = response | {"status": "in_progress", "incomplete_details": None, "output": [], "usage": None}
        opening = [_event("created", response=started)]
        closing: list[Json] = []
        for index, item in enumerate(response["output"]):
            added, done = (_event(f"output_item.{step}", output_index=index, item=item) for step in ("added", "done"))
            if item["type"] == "message":
                place, part = _place(reply), item["content"][0]
                opening += [
                    added | {"item": item | {"status": "in_progress", "content": []}},
                    _event("content_part.added", **place, part=part | {"text": ""}),
                    *self.deltas(reply, model),
                ]
                closing += [
                    _event("output_text.done", **place, text=reply.text, logprobs=[]),
                    _event("content_part.done", **place, part=part),
                    done,
                ]
            elif item["type"] == "reasoning":
                place = {"item_id": item["id"], "output_index": index, "summary_index": 0}
                thought = _event("reasoning_summary_text.delta", **place, delta=reply.reasoning)
                opening += [added | {"item": item | {"summary": []}}, thought, done]
            else:
                closing += [added, done]
        closing.append(_event(response["status"], response=response))
        for number, event in enumerate(opening + closing):
            event["sequence_number"] = number
        return opening, closing

    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        return _event("output_text.delta", **_place(reply), delta=text, logprobs=[])

    def error(self, error: Json) -> Json:
        return {"code": error.get("type"), "param": None, **error, "type": "error"}


def _event(kind: str, **fields: object) -> Json:
    return {"type": f"response.{kind}", **fields}


def _place(reply: ScriptedReply) -> Json:
    return {"item_id": "msg_1", "output_index": 1 if reply.reasoning else 0, "content_index": 0}


def _items(reply: ScriptedReply) -> list[Json]:
    items: list[Json] = []
    if reply.reasoning:
        items.append(
            {"id": "rs_1", "type": "reasoning", "summary": [{"type": "summary_text", "text": reply.reasoning}]}
        )
    if reply.text or not reply.tool_calls:
        part = {"type": "output_text", "text": reply.text, "annotations": []}
        items.append({"id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": [part]})
    for i, (name, args) in enumerate(reply.tool_calls):
        call = {"call_id": f"call_{i}", "name": name, "arguments": json.dumps(args)}
        items.append({"id": f"fc_{i}", "type": "function_call", "status": "completed", **call})
    return items


def _usage(reply: ScriptedReply) -> Json:
    read, written = reply.usage
    return {
        "input_tokens": read,
        "input_tokens_details": {"cached_tokens": 0},
        "output_tokens": written,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": read + written,
        **cost(reply),
    }
