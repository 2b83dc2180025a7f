"""A vendor's error may repeat the request. A shareable record must not."""

import re
from collections.abc import Iterator, Sequence

from manyeyes.privacy.hit import Hit, replace_hits
from manyeyes.privacy.redact import Redactor

RUN = 16  # this many characters in common are a quotation
SHORTEST_LINE = 6  # a whole line is one even when it is shorter
MOST = 500


def safe_detail(detail: str, redactor: Redactor, private: Sequence[str]) -> str:
    """One short line: redacted before it is cut, and without anything that it shares with the private texts."""
    text = redactor.deliverable(re.sub(r"\\u([0-9a-fA-F]{4})", lambda found: chr(int(found[1], 16)), detail))
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped pairs
    if len(text) > MOST:
        text = f"{text[: MOST // 2].rpartition(' ')[0]} ... {text[-MOST // 2 :].partition(' ')[2]}"
    text = text.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"').replace("\\'", "'")
    starts = (
        start for start in range(len(text) - RUN + 1) if any(text[start : start + RUN] in each for each in private)
    )
    hits = [*(Hit(start, start + RUN, "") for start in starts), *_short_lines(text, private)]
    return " ".join(replace_hits(text, hits, lambda _: "[...]").split())


def _short_lines(text: str, private: Sequence[str]) -> Iterator[Hit]:
    """A lone word, such as "timeout", is more likely the vendor's own."""
    lines = {line.strip() for each in private for line in each.split("\n")}
    for line in lines:
        if SHORTEST_LINE <= len(line) < RUN and line in text and not (line.isascii() and line.isalpha()):
            yield from (Hit(*found.span(), "") for found in re.finditer(re.escape(line), text))
