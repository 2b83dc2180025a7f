"""Anthropic Messages."""

from collections.abc import Iterator
from typing import Any

from manyeyes.core.events import End, Event, Pause, Served, Text, Thinking, ToolCall, Usage
from manyeyes.core.lookup import Json, at, count_at, parse_json, sum_at, text_at
from manyeyes.protocols.base import ApiRequest, ending

WEB: Json = {"tools": [{"type": "web_search_20250305", "name": "web_search", "max_uses": 5}]}
_DELTA_FIELDS = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


def headers(key: str) -> dict[str, str]:
    # The pair that both Anthropic and every compatible gateway accept; a provider can override either.
    return {"anthropic-version": "2023-06-01", **({"x-api-key": key} if key else {})}


def request(ask: ApiRequest) -> tuple[str, Json]:
    messages: list[Json] = [{"role": "user", "content": ask.user}]
    if ask.paused:
        messages.append({"role": "assistant", "content": [block for turn in ask.paused for block in turn["blocks"]]})
    body: Json = {
        "model": ask.channel.model,
        "system": ask.system,
        "messages": messages,
        "max_tokens": ask.channel.max_tokens,
        "stream": True,
    }
    if ask.channel.effort:
        body["output_config"] = {"effort": ask.channel.effort}
    return "/messages", body


class MessagesDecoder:
    """Keeps the blocks, because a paused turn must be sent back unchanged."""

    def __init__(self) -> None:
        self._blocks: list[tuple[Json, dict[str, list[str]]]] = []
        self._usage: Json = {}
        self._reason = ""
        self._line_open = False

    def decode(self, data: Json) -> Iterator[Event]:
        kind = data.get("type")
        if kind == "message_start":
            yield Served(text_at(data, "message", "model"))
            yield self._count(at(data, "message", "usage"))
        elif kind == "content_block_start" and isinstance(block := data.get("content_block"), dict):
            self._blocks.append((block, {}))
            yield from self._open(block)
        elif kind == "content_block_delta":
            yield from self._extend(data.get("delta"))
        elif kind == "message_delta":
            self._reason = text_at(data, "delta", "stop_reason") or self._reason
            yield self._count(data.get("usage"))
        elif kind == "message_stop" and self._reason == "pause_turn":
            yield Pause({"blocks": [_assembled(*block) for block in self._blocks]})
            yield End(self._reason)
        elif kind == "message_stop":
            yield from ending(self._reason, normal=["end_turn", "stop_sequence"], refused=["refusal"])

    def _open(self, block: Json) -> Iterator[Event]:
        kind = text_at(block, "type")
        if kind == "text":
            yield from self._say(text_at(block, "text"))
        elif kind.endswith("tool_use"):
            yield from self._say("\n" if self._line_open else "")  # a heading may follow the tool's result
            yield ToolCall(text_at(block, "name"))

    def _extend(self, delta: Any) -> Iterator[Event]:
        field = _DELTA_FIELDS.get(text_at(delta, "type"), "")
        if self._blocks and field:
            self._blocks[-1][1].setdefault(field, []).append(text_at(delta, field))
        elif self._blocks and at(delta, "citation"):
            block = self._blocks[-1][0]
            if not isinstance(block.get("citations"), list):
                block["citations"] = []
            block["citations"].append(delta["citation"])
        if field == "text" and (not self._blocks or self._blocks[-1][0].get("type") == "text"):
            yield from self._say(text_at(delta, "text"))
        elif field:
            yield Thinking(len(text_at(delta, field)))

    def _say(self, text: str) -> Iterator[Event]:
        if text:
            self._line_open = not text.endswith("\n")
            yield Text(text)

    def _count(self, usage: Any) -> Usage:
        if isinstance(usage, dict):
            self._usage |= {name: value for name, value in usage.items() if value is not None}
        return Usage(
            sum_at(self._usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
            count_at(self._usage, "output_tokens"),
            count_at(self._usage, "output_tokens_details", "thinking_tokens"),
        )


def _assembled(block: Json, deltas: dict[str, list[str]]) -> Json:
    whole = block | {field: text_at(block, field) + "".join(pieces) for field, pieces in deltas.items()}
    if arguments := whole.pop("partial_json", ""):
        whole["input"] = parse_json(arguments) or {}
    return whole


decoder = MessagesDecoder
