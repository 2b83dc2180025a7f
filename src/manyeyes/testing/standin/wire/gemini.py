"""Google's generateContent."""

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.script import ReceivedRequest, ScriptedReply
from manyeyes.testing.standin.wire.base import Wire

_ENDS: dict[str, Json] = {
    "length": {"finishReason": "MAX_TOKENS"},
    "filter": {"finishReason": "SAFETY"},
    "pause": {"finishReason": "CONTINUATION", "continuationToken": "Z28gb24="},
    "none": {},
}


class Gemini(Wire):
    PATH = r"/models/(?P<model>.+):(streamG|g)enerateContent$"
    BASE = "/v1beta"
    KEEP_ALIVE = "\n"

    def streams(self, request: ReceivedRequest) -> bool:
        return ":streamGenerateContent" in request.path

    def whole(self, reply: ScriptedReply, model: str) -> Json:
        return _last(reply, model, [*_thoughts(reply), {"text": reply.text}])

    def events(self, reply: ScriptedReply, model: str) -> tuple[list[Json], list[Json]]:
        thoughts = [_chunk(model, [part]) for part in _thoughts(reply)]
        return thoughts + self.deltas(reply, model), [_last(reply, model, [{"text": ""}])]

    def delta(self, reply: ScriptedReply, model: str, text: str) -> Json:
        return _chunk(model, [{"text": text}])


def _chunk(model: str, parts: list[Json], **end: str) -> Json:
    return {"candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, **end}], "modelVersion": model}


def _thoughts(reply: ScriptedReply) -> list[Json]:
    return [{"text": reply.reasoning, "thought": True}] if reply.reasoning else []


def _last(reply: ScriptedReply, model: str, parts: list[Json]) -> Json:
    calls = [{"functionCall": {"name": name, "args": args}} for name, args in reply.tool_calls]
    read, written = reply.usage
    usage = {"promptTokenCount": read, "candidatesTokenCount": written, "totalTokenCount": read + written}
    return _chunk(model, parts + calls, **_ENDS.get(reply.stop, {"finishReason": "STOP"})) | {"usageMetadata": usage}
