"""Removes the reasoning that some servers leave in the text of an answer."""

from manyeyes.core.patterns import lazy

_OPENING_TAG = lazy(r"\s*<(?P<name>think|thinking|thought|reasoning)>")


def without_thinking(text: str) -> str:
    """If the reasoning is never closed, there is no answer, and the result is empty."""
    opening = _OPENING_TAG.match(text)
    if opening:
        _, _, answer = text.partition(f"</{opening['name']}>")
        return answer.lstrip()

    # Some chat templates write the opening tag themselves, so the text has only the closing one.
    reasoning, closing_tag, answer = text.partition("\n</think>\n")
    tag_may_be_quoted = "```" in reasoning or "Quote:" in reasoning
    if not closing_tag or tag_may_be_quoted:
        return text
    return answer.lstrip()
