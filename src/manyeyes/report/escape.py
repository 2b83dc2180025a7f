"""Foreign text in Markdown stays text: no HTML, no image, no link, no terminal escape."""

import re

from manyeyes.core.patterns import lazy
from manyeyes.core.wording import printable

_SPAN = lazy(r"(?<![`\\])(`[^`\n]{1,300}`)(?!`)")


def inline(text: str) -> str:
    """One line, with its short code spans kept."""
    pieces = _SPAN.split(" ".join(printable(text).split()))
    return "".join(piece if index % 2 else _plain(piece) for index, piece in enumerate(pieces))


def cell(text: str) -> str:
    return _plain(" ".join(printable(text).split())).replace("|", "\\|")


def quoted(text: str) -> str:
    return "\n".join(f"> {inline(line)}".rstrip() for line in text.strip().split("\n"))


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{printable(text)}\n{fence}"


def _plain(text: str) -> str:
    return re.sub(r"[\\`]|(?<=\])[(\[:]|(?<=!)\[", r"\\\g<0>", text).replace("<", "&lt;")
