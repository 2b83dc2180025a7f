"""Google's generateContent."""

from collections.abc import Iterator
from urllib.parse import quote

from manyeyes.core.events import End, Event, Fault, Pause, Served, Text, Thinking, ToolCall, Usage
from manyeyes.core.lookup import Json, at, count_at, objects_at, sum_at, text_at
from manyeyes.protocols.base import ApiRequest, ending

WEB: Json = {"tools": [{"googleSearch": {}}]}
_FILTERED = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION", "PUP_LIMITED_DISABLED")


def headers(key: str) -> dict[str, str]:
    return {"x-goog-api-key": key} if key else {}


def request(ask: ApiRequest) -> tuple[str, Json]:
    config: Json = {"maxOutputTokens": ask.channel.max_tokens}
    if ask.channel.effort:
        config["thinkingConfig"] = {"thinkingLevel": ask.channel.effort.upper()}
    body: Json = {
        "systemInstruction": {"parts": [{"text": ask.system}]},
        "contents": [{"role": "user", "parts": [{"text": ask.user}]}],
        "generationConfig": config,
        **(ask.paused[-1] if ask.paused else {}),
    }
    return f"/models/{quote(ask.channel.model.removeprefix('models/'))}:streamGenerateContent?alt=sse", body


class GenerateContentDecoder:
    def decode(self, data: Json) -> Iterator[Event]:
        if model := text_at(data, "modelVersion"):
            yield Served(model)
        candidate = at(data, "candidates", 0)
        for part in objects_at(candidate, "content", "parts"):
            text = text_at(part, "text")
            yield Thinking(len(text)) if part.get("thought") else Text(text)
        if at(candidate, "groundingMetadata", "webSearchQueries"):
            yield ToolCall("web_search")
        if usage := data.get("usageMetadata"):
            yield Usage(
                sum_at(usage, "promptTokenCount", "toolUsePromptTokenCount"),
                sum_at(usage, "candidatesTokenCount", "thoughtsTokenCount"),
                count_at(usage, "thoughtsTokenCount"),
            )
        reason, token = text_at(candidate, "finishReason"), text_at(candidate, "continuationToken")
        if blocked := text_at(data, "promptFeedback", "blockReason"):
            yield Fault("refused", f"the vendor blocked the prompt ({blocked})")
            yield End(blocked)
        elif reason == "CONTINUATION" and token:
            yield Pause({"continuationToken": token})
            yield End(reason)
        elif reason:
            yield from ending(reason, normal=["STOP"], refused=_FILTERED)


decoder = GenerateContentDecoder
