"""One turn of a conversation with a model."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

_INTRODUCTIONS = {"user": "The user wrote:", "assistant": "You answered:"}


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    text: str


def as_one_text(messages: Sequence[Message]) -> str:
    """For an agent CLI, which takes a single prompt. The first message stands as it is."""
    first, *later = messages
    turns = [first.text]
    for message in later:
        turns.append(f"{_INTRODUCTIONS[message.role]}\n{message.text}")
    return "\n\n".join(turns)
