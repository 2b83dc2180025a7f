"""One file a wire protocol. Each builds a request and decodes JSON into events, with no I/O."""

from manyeyes.protocols import anthropic, gemini, ollama, openai_chat, openai_responses
from manyeyes.protocols.base import WireProtocol

PROTOCOLS: dict[str, WireProtocol] = {
    "openai-chat": openai_chat,
    "openai-responses": openai_responses,
    "anthropic": anthropic,
    "gemini": gemini,
    "ollama": ollama,
}
