"""The ways to read a quote: as written, and without what a reviewer puts around the material's own words."""

import re

from manyeyes.core.patterns import lazy
from manyeyes.findings.folding import fold

# The mark for text that was left out, such as "...", "[…]" or a comment "# ..." that starts a line.
_COMMENT_START = r"^[ \t]{0,40}(?:#|//) ?"
_DOTS = r"\.{3,}|…|\. \. \."
ELLIPSIS = lazy(rf"(?:{_COMMENT_START})?[\[(]?(?:{_DOTS})[\])]?", re.MULTILINE)

# A number in front of a line, such as "3:", "  7 |" or "L12 ".
_LINE_NUMBER = lazy(r"^[ \t+>-]{0,40}(?:(?:L|[Ll]ine )?\d{1,7}(?: ?[:|│→]|\.?[ \t]|$))", re.MULTILINE)

# The sign in front of a line of a diff or a block quote, or a whole hunk header.
_LINE_SIGN = lazy(r"^[ \t]{0,40}[-+>]|^@@ .*", re.MULTILINE)

# A note on the place after the quote, such as " (line 99)".
_PLACE_NOTE = lazy(r" \((?:lines?|in|at|from|see|page|clause|section) [^()]{1,80}\)$")
_END_PUNCTUATION = " \t\n\"'`“”‘’.,;:"

# Four characters or more between backticks or quotation marks.
_IN_BACKTICKS = r"`([^`]{4,}+)`+"
_IN_CURLY_QUOTES = r"“([^“”]{4,}+)”"
_IN_STRAIGHT_QUOTES = r'(?:^|\s)"([^"]{4,})"(?=$|[\s,.;])'
_EXCERPT = lazy(f"{_IN_BACKTICKS}|{_IN_CURLY_QUOTES}|{_IN_STRAIGHT_QUOTES}")


def readings(quote: str) -> list[str]:
    """The most literal comes first, and no two are the same once they are folded."""
    unsigned = _LINE_SIGN.sub("", quote)
    unnumbered = _LINE_NUMBER.sub("", quote)
    bare = _LINE_SIGN.sub("", unnumbered)
    trimmed = _PLACE_NOTE.sub("", bare).strip(_END_PUNCTUATION)

    distinct = []
    folded_quote = fold(quote)
    if folded_quote:
        distinct.append(quote)
    seen = {folded_quote}
    for reading in (unsigned, unnumbered, bare, trimmed, _unescaped(bare)):
        folded = fold(reading)
        if folded not in seen and _has_letter(folded):  # leftover digits and signs would be found anywhere
            seen.add(folded)
            distinct.append(reading)
    return distinct


def excerpts(quote: str) -> list[str]:
    """The parts of a quote that joins several, as in: "30 days" and "60 days". They must be most of the quote."""
    found = ["".join(groups) for groups in _EXCERPT.findall(quote)]
    excerpt_chars = sum(map(len, found))
    if excerpt_chars * 2 > len(quote):
        return found
    return []


def _unescaped(text: str) -> str:
    """Undoes the escapes of a JSON string, and drops bold marks."""
    text = text.replace("\\n", "\n")
    text = text.replace("\\t", "\t")
    text = text.replace('\\"', '"')
    return text.replace("**", "")


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))
