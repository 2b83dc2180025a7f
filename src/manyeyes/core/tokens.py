"""Estimates token counts, since no tokenizer sees the text before it is sent."""

BYTES_A_TOKEN = 3.5  # true of code, and of Chinese at three bytes a character

_MARGIN = 1.2  # allows for an estimate that is too low
_DENSE_TEXT_FACTOR = 1.75


def likely_tokens(text: str) -> int:
    size = len(text.encode("utf-8", "replace"))
    return int(size / BYTES_A_TOKEN) + 1


def most_tokens(likely: int) -> int:
    """A bound that dense text, such as numbers and hashes, still stays under."""
    return int(likely * _DENSE_TEXT_FACTOR)


def prompt_room(context: int, max_tokens: int) -> int:
    """The likely tokens of a prompt that leaves the answer its cap, or at least a quarter of the context."""
    for_answer = min(max_tokens, context // 4)
    return int((context - for_answer) / _MARGIN)


def answer_room(context: int, prompt: int) -> int:
    """The largest output cap to ask for. Some vendors want the prompt and the cap to fit the context together."""
    left_over = context - int(prompt * _MARGIN)
    return max(context // 4, left_over)
