"""The vendor's side of each protocol. It shares no code with our decoders, so that it can catch them out."""

from manyeyes.testing.standin.wire.anthropic import Messages
from manyeyes.testing.standin.wire.base import Wire
from manyeyes.testing.standin.wire.gemini import Gemini
from manyeyes.testing.standin.wire.ollama import Ollama
from manyeyes.testing.standin.wire.openai_chat import Chat
from manyeyes.testing.standin.wire.openai_responses import Responses

WIRES: dict[str, Wire] = {
    "openai-chat": Chat(),
    "openai-responses": Responses(),
    "anthropic": Messages(),
    "gemini": Gemini(),
    "ollama": Ollama(),
}
