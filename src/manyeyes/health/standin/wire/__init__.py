"""The vendor's side of each protocol. It shares no code with our decoders, so that it can catch them out."""

from manyeyes.health.standin.wire.anthropic import Messages
from manyeyes.health.standin.wire.base import Wire
from manyeyes.health.standin.wire.gemini import Gemini
from manyeyes.health.standin.wire.ollama import Ollama
from manyeyes.health.standin.wire.openai_chat import Chat
from manyeyes.health.standin.wire.openai_responses import Responses

WIRES: dict[str, Wire] = {
    "openai-chat": Chat(),
    "openai-responses": Responses(),
    "anthropic": Messages(),
    "gemini": Gemini(),
    "ollama": Ollama(),
}
