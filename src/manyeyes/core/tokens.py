"""Token counts before any tokenizer has seen the text."""

BYTES_A_TOKEN = 3.5  # true of code, and of Chinese at three bytes a character
MARGIN = 1.2


def likely_tokens(text: str) -> int:
    return int(len(text.encode("utf-8", "replace")) / BYTES_A_TOKEN) + 1


def prompt_room(context: int, max_tokens: int) -> int:
    """The likely tokens of a prompt that leaves the answer its cap, or at least a quarter of the context."""
    return int((context - min(max_tokens, context // 4)) / MARGIN)


def answer_room(context: int, prompt: int) -> int:
    """Some vendors want the prompt and the cap to fit the context together."""
    return max(context // 4, context - int(prompt * MARGIN))


def most_tokens(likely: int) -> int:
    """A bound that dense text, such as numbers and hashes, still stays under."""
    return int(likely * 1.75)
