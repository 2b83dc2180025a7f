"""The ways to read a quote: as written, and without what a reviewer puts around the material's own words."""

import re
from collections.abc import Iterator

from manyeyes.core.patterns import lazy
from manyeyes.findings.folding import fold

ELLIPSIS = lazy(r"(?:^[ \t]{0,40}(?:#|//) ?)?[\[(]?(?:\.{3,}|…|\. \. \.)[\])]?", re.MULTILINE)
_NUMBERS = lazy(r"^[ \t+>-]{0,40}(?:(?:L|[Ll]ine )?\d{1,7}(?: ?[:|│→]|\.?[ \t]|$))", re.MULTILINE)
_SIGNS = lazy(r"^[ \t]{0,40}[-+>]|^@@ .*", re.MULTILINE)
_SPAN = lazy(r'`([^`]{4,}+)`+|“([^“”]{4,}+)”|(?:^|\s)"([^"]{4,})"(?=$|[\s,.;])')
_REMARK = lazy(r" \((?:lines?|in|at|from|see|page|clause|section) [^()]{1,80}\)$")
_ENDS = " \t\n\"'`“”‘’.,;:"


def readings(quote: str) -> Iterator[str]:
    """The most literal first."""
    unnumbered = _NUMBERS.sub("", quote)
    bare = _SIGNS.sub("", unnumbered)
    unescaped = bare.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"').replace("**", "")
    seen = {""}
    for reading in (quote, _SIGNS.sub("", quote), unnumbered, bare, _REMARK.sub("", bare).strip(_ENDS), unescaped):
        if (folded := fold(reading)) not in seen and (reading is quote or any(map(str.isalpha, folded))):
            seen.add(folded)
            yield reading


def excerpts(quote: str) -> list[str]:
    """The parts of a quote that joins several, as in: "30 days" and "60 days"."""
    spans = ["".join(groups) for groups in _SPAN.findall(quote)]
    return spans if sum(map(len, spans)) * 2 > len(quote) else []
