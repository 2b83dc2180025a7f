"""The vendor's side of each protocol. It shares no code with our decoders, so that it can catch them out."""

from manyeyes.testing.standin.wire.anthropic import AnthropicWire
from manyeyes.testing.standin.wire.base import Wire
from manyeyes.testing.standin.wire.gemini import GeminiWire
from manyeyes.testing.standin.wire.ollama import OllamaWire
from manyeyes.testing.standin.wire.openai_chat import OpenAiChatWire
from manyeyes.testing.standin.wire.openai_responses import OpenAiResponsesWire

WIRES: dict[str, Wire] = {
    "openai-chat": OpenAiChatWire(),
    "openai-responses": OpenAiResponsesWire(),
    "anthropic": AnthropicWire(),
    "gemini": GeminiWire(),
    "ollama": OllamaWire(),
}
