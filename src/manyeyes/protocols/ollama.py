"""Ollama's native chat. Its /v1 endpoint drops the start of a long prompt and still answers 200."""

from collections.abc import Iterator

from manyeyes.core.events import Event, Served, Text, Thinking, Usage
from manyeyes.core.lookup import Json, count_at, text_at
from manyeyes.protocols.base import ApiRequest, bearer, ending, system_and_turns

WEB: Json = {}
SMALLEST_WINDOW = 4096  # tokens
LARGEST_WINDOW = 1 << 20

headers = bearer


def path_and_body(request: ApiRequest) -> tuple[str, Json]:
    channel = request.channel
    body: Json = {
        "model": channel.model,
        "messages": system_and_turns(request),
        "stream": True,
        "truncate": False,
        "shift": False,
        "options": {"num_ctx": _window(request), "num_predict": channel.max_tokens},
    }
    if channel.effort == "none":
        body["think"] = False
    elif channel.effort:
        body["think"] = channel.effort
    return "/api/chat", body


def _window(request: ApiRequest) -> int:
    """The window costs memory, so ask for what this prompt needs, in steps that let a loaded model be reused."""
    channel = request.channel
    prompt_bytes = len(request.system.encode())
    for message in request.messages:
        prompt_bytes += len(message.text.encode())
    needed = prompt_bytes // 2 + channel.max_tokens
    next_power_of_two = 1 << needed.bit_length()
    window = max(SMALLEST_WINDOW, next_power_of_two)
    return min(window, channel.context_tokens or LARGEST_WINDOW)


class OllamaDecoder:
    def decode(self, data: Json) -> Iterator[Event]:
        thinking = text_at(data, "message", "thinking")
        if thinking:
            yield Thinking(len(thinking))
        text = text_at(data, "message", "content")
        if text:
            yield Text(text)
        if data.get("done"):
            yield Served(text_at(data, "model"))
            yield Usage(input=count_at(data, "prompt_eval_count"), output=count_at(data, "eval_count"))
            reason = text_at(data, "done_reason") or "stop"
            yield from ending(reason, normal=["stop"])


decoder = OllamaDecoder
