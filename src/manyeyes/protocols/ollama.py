"""Ollama's native chat. Its /v1 endpoint drops the start of a long prompt and still answers 200."""

from collections.abc import Iterator

from manyeyes.core.events import Event, Served, Text, Thinking, Usage
from manyeyes.core.lookup import Json, count_at, text_at
from manyeyes.protocols.base import ApiRequest, bearer, ending

WEB: Json = {}

headers = bearer


def request(ask: ApiRequest) -> tuple[str, Json]:
    # The window costs memory, so ask for what this prompt needs, in steps that let a loaded model be reused.
    needed = len((ask.system + ask.user).encode()) // 2 + ask.channel.max_tokens
    window = min(max(4096, 1 << needed.bit_length()), ask.channel.context_tokens or 1 << 20)
    body: Json = {
        "model": ask.channel.model,
        "messages": [{"role": "system", "content": ask.system}, {"role": "user", "content": ask.user}],
        "stream": True,
        "truncate": False,
        "shift": False,
        "options": {"num_ctx": window, "num_predict": ask.channel.max_tokens},
    }
    if ask.channel.effort:
        body["think"] = ask.channel.effort != "none" and ask.channel.effort
    return "/api/chat", body


class OllamaDecoder:
    def decode(self, data: Json) -> Iterator[Event]:
        if thinking := text_at(data, "message", "thinking"):
            yield Thinking(len(thinking))
        if text := text_at(data, "message", "content"):
            yield Text(text)
        if data.get("done"):
            yield Served(text_at(data, "model"))
            yield Usage(count_at(data, "prompt_eval_count"), count_at(data, "eval_count"))
            yield from ending(text_at(data, "done_reason") or "stop", normal=["stop"])


decoder = OllamaDecoder
