"""Removes a model's reasoning from its answer."""

import re


def without_thinking(text: str) -> str:
    """Drops the reasoning block that some servers leave in the text. An unclosed one means no answer."""
    if opening := re.match(r"\s*<(think|thinking|thought|reasoning)>", text):
        return text.partition(f"</{opening[1]}>")[2].lstrip()
    thought, closing, answer = text.partition("\n</think>\n")  # the chat template opened it
    return answer.lstrip() if closing and "```" not in thought and "Quote:" not in thought else text
