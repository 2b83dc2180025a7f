"""OpenAI Responses."""

from collections.abc import Iterator
from typing import Any

from manyeyes.core.events import End, Event, Fault, Served, Text, Thinking, ToolCall, Usage
from manyeyes.core.lookup import Json, at, count_at, number_at, objects_at, text_at
from manyeyes.protocols.base import ApiRequest, bearer, ending
from manyeyes.protocols.errors import from_stream

WEB: Json = {"tools": [{"type": "web_search"}]}

headers = bearer


def request(ask: ApiRequest) -> tuple[str, Json]:
    body: Json = {
        "model": ask.channel.model,
        "instructions": ask.system,
        "input": ask.user,
        "max_output_tokens": ask.channel.max_tokens,
        "stream": True,
        "store": False,  # otherwise the vendor keeps the exchange for 30 days or more
    }
    if ask.channel.effort:
        body["reasoning"] = {"effort": ask.channel.effort}
    return "/responses", body


class ResponsesDecoder:
    def __init__(self) -> None:
        self._commentary = False
        self._item_streamed = False
        self._answered = False

    def decode(self, data: Json) -> Iterator[Event]:
        kind, delta = text_at(data, "type").removeprefix("response."), text_at(data, "delta")
        if model := text_at(data, "response", "model"):
            yield Served(model)
        if kind == "output_item.added":
            self._commentary, self._item_streamed = text_at(data, "item", "phase") == "commentary", False
        elif kind == "output_text.delta" and not self._commentary:
            yield from self._say(delta)
        elif kind in ("output_text.delta", "reasoning_summary_text.delta", "reasoning_text.delta"):
            yield Thinking(len(delta))
        elif kind == "refusal.delta":
            yield from self._say(delta)
            yield Fault("refused", "the model declined")
        elif kind == "output_item.done":
            if not self._item_streamed:
                yield from self._whole_item(data.get("item"))
            self._commentary = self._item_streamed = False
        elif kind in ("completed", "incomplete", "failed"):
            yield from self._finish(kind, data.get("response"))

    def _say(self, text: str) -> Iterator[Event]:
        if self._answered and not self._item_streamed:
            yield Text("\n")
        self._answered = self._item_streamed = True
        yield Text(text)

    def _whole_item(self, item: Any) -> Iterator[Event]:
        kind = text_at(item, "type")
        if kind.endswith("_call"):
            yield ToolCall(kind.removesuffix("_call"))
        elif kind == "message" and text_at(item, "phase") != "commentary":
            for part in objects_at(item, "content"):
                yield from self._say(text_at(part, "text") or text_at(part, "refusal"))
                if part.get("type") == "refusal":
                    yield Fault("refused", "the model declined")

    def _finish(self, kind: str, response: Any) -> Iterator[Event]:
        for item in [] if self._answered else objects_at(response, "output"):
            if item.get("type") == "message":
                yield from self._whole_item(item)
        usage = at(response, "usage")
        ticks = number_at(usage, "cost_in_usd_ticks")
        yield Usage(
            count_at(usage, "input_tokens"),
            count_at(usage, "output_tokens"),
            count_at(usage, "output_tokens_details", "reasoning_tokens"),
            number_at(usage, "cost") if ticks is None else ticks * 1e-10,
        )
        if kind == "failed":
            yield from_stream({"error": at(response, "error")}) or Fault("vendor_error", "the response failed")
            yield End(kind)
        else:
            reason = text_at(response, "incomplete_details", "reason") or text_at(response, "status") or kind
            yield from ending(reason, normal=["completed"] if kind == "completed" else [], refused=["content_filter"])


decoder = ResponsesDecoder
