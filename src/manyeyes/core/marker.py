"""The end marker: the last line of an answer, which shows that it is whole."""

import re

from manyeyes.core.patterns import lazy

MARKER = "REVIEW-COMPLETE"
_DECORATION = " \t\r*_`~#>.!\"'[]<"
_COLOUR = lazy(r"\x1b\[[\d;]{0,20}m")


def split_marker(text: str, marker: str) -> tuple[str, bool]:
    """The text without its end marker, and whether the marker was its last line."""
    head, _, last = text.rstrip().rstrip("`~").rstrip().rpartition("\n")
    if _COLOUR.sub("", last).strip(_DECORATION).casefold() != marker.strip(_DECORATION).casefold():
        return text, False
    fences = re.findall(r"(?m)^ {0,3}```", head)
    if len(fences) % 2:  # the fence that was opened around the marker
        head = re.sub(r"```\w{0,12}\Z", "", head.rstrip())
    return head.rstrip(), True
