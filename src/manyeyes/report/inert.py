"""Foreign text for GitHub: it notifies nobody, links nowhere and commands no bot."""

import re

from manyeyes.core.patterns import lazy
from manyeyes.core.wording import printable, shorten

BREAK = "\u200b"  # a space of no width
_SPAN = lazy(r"(?<!`)(`[^`]{1,300}`)(?!`)")
_RAW_TRIGGER = lazy(r"@(?=\w)|<(?=!--)")  # bots read the raw text, code included
_REFERENCE = lazy(r"(?i)#(?=\d)|gh-(?=\d)|:(?=//|[\w+-]+:)|www(?=\.)|^(?=/)")
_MARKUP = lazy(r"[\\`*_~\[\]|$#]|^[-+=]")


def inert(text: str, most: int = 2000) -> str:
    """One line, with its short code spans kept."""
    pieces = _SPAN.split(_RAW_TRIGGER.sub(rf"\g<0>{BREAK}", shorten(printable(text), most)))
    return "".join(piece if index % 2 else _plain(piece) for index, piece in enumerate(pieces))


def inert_block(text: str, most: int = 1000) -> str:
    """Fenced, inside a quotation so that no line starts with a slash command."""
    text = printable(text)
    text = _RAW_TRIGGER.sub(rf"\g<0>{BREAK}", text if len(text) <= most else text[:most] + "...")
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join(f"> {line}" for line in (fence, *text.splitlines(), fence))


def _plain(text: str) -> str:
    text = _MARKUP.sub(r"\\\g<0>", _REFERENCE.sub(rf"\g<0>{BREAK}", text))
    text = re.sub(r"^\d+(?=[.)])", r"\g<0>\\", text)  # or it would start a list
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
