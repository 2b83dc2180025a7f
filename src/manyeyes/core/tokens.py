"""Token counts before any tokenizer has seen the text."""


def likely_tokens(text: str) -> int:
    # Code runs near 3.5 bytes a token, and so does Chinese at three bytes a character.
    return int(len(text.encode("utf-8", "replace")) / 3.5) + 1


def most_tokens(likely: int) -> int:
    """A bound that dense text, such as numbers and hashes, still stays under."""
    return int(likely * 1.75)
