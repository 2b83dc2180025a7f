"""OpenAI Chat Completions, and the dialects of it that most other providers speak."""

from collections.abc import Iterator
from typing import Any

from manyeyes.core.events import End, Event, Fault, Served, Text, Thinking, ToolCall, Usage
from manyeyes.core.lookup import Json, at, count_at, number_at, objects_at, text_at
from manyeyes.protocols.base import ApiRequest, bearer, ending
from manyeyes.protocols.errors import from_stream

WEB: Json = {}
_VENDOR_FAILURES = ("error", "network_error", "insufficient_system_resource", "aborted")
_USD_PER_TICK = 1e-10

headers = bearer


def request(ask: ApiRequest) -> tuple[str, Json]:
    body: Json = {
        "model": ask.channel.model,
        "messages": [{"role": "system", "content": ask.system}, {"role": "user", "content": ask.user}],
        "stream": True,
        "stream_options": {"include_usage": True},
        ask.provider.cap_field: ask.channel.max_tokens,
    }
    if ask.channel.effort:
        outer, _, inner = ask.provider.effort_field.partition(".")
        body[outer] = {inner: ask.channel.effort} if inner else ask.channel.effort
    return "/chat/completions", body


class ChatDecoder:
    def decode(self, data: Json) -> Iterator[Event]:
        if model := text_at(data, "model"):
            yield Served(model)
        choice = at(data, "choices", 0)
        yield from _content(at(choice, "delta") or at(choice, "message"))
        if data.get("usage"):
            yield _usage(data["usage"])
        if fault := from_stream({"error": at(choice, "error")}):
            yield fault
        reason = text_at(choice, "finish_reason")
        if reason in _VENDOR_FAILURES:
            yield Fault("vendor_error", f"the vendor broke off the answer ({reason})", retryable=True)
            yield End(reason)
        elif reason:
            yield from ending(reason, normal=["stop"], refused=["content_filter", "sensitive"])


def _content(delta: Any) -> Iterator[Event]:
    if reasoning := text_at(delta, "reasoning") or text_at(delta, "reasoning_content"):
        yield Thinking(len(reasoning))
    parts = [text_at(part, "text") for part in objects_at(delta, "content") if part.get("type") == "text"]
    if text := text_at(delta, "content") or "".join(parts):
        yield Text(text)
    if refusal := text_at(delta, "refusal"):
        yield Text(refusal)
        yield Fault("refused", "the model declined")
    for call in objects_at(delta, "tool_calls"):
        if name := text_at(call, "function", "name"):
            yield ToolCall(name)


def _usage(usage: Any) -> Usage:
    prompt, output = count_at(usage, "prompt_tokens"), count_at(usage, "completion_tokens")
    if output is not None and prompt is not None:
        # xAI leaves reasoning out of completion_tokens, but not out of the total.
        output = max(output, (count_at(usage, "total_tokens") or 0) - prompt)
    ticks = number_at(usage, "cost_in_usd_ticks")
    cost = number_at(usage, "cost") if ticks is None else ticks * _USD_PER_TICK
    return Usage(prompt, output, count_at(usage, "completion_tokens_details", "reasoning_tokens"), cost)


decoder = ChatDecoder
