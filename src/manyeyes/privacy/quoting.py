"""A vendor's error may repeat the request. A shareable record must not."""

import re
from collections.abc import Iterator, Sequence

from manyeyes.core.patterns import lazy
from manyeyes.privacy.hit import Hit, replace_hits
from manyeyes.privacy.redact import Redactor

_QUOTATION_CHARS = 16  # this many characters in common are a quotation
_SHORTEST_QUOTED_LINE = 6  # a whole line is one even when it is shorter
_MOST_CHARS = 500
_UNICODE_ESCAPE = lazy(r"\\u([0-9a-fA-F]{4})")
_ESCAPES = {"\\n": "\n", "\\t": "\t", '\\"': '"', "\\'": "'"}


def safe_detail(detail: str, redactor: Redactor, private: Sequence[str]) -> str:
    """One short line: redacted before it is cut, and without anything that it shares with the private texts."""
    text = _UNICODE_ESCAPE.sub(_escaped_character, detail)
    text = redactor.deliverable(text)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped pairs
    text = _shortened(text)
    for escape, character in _ESCAPES.items():
        text = text.replace(escape, character)
    quotations = [*_quoted_passages(text, private), *_quoted_short_lines(text, private)]
    text = replace_hits(text, quotations, lambda _: "[...]")
    return " ".join(text.split())


def _escaped_character(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16))


def _shortened(text: str) -> str:
    """A long text loses its middle, and the words that the cuts go through."""
    if len(text) <= _MOST_CHARS:
        return text
    half = _MOST_CHARS // 2
    head, _, _ = text[:half].rpartition(" ")
    _, _, tail = text[-half:].partition(" ")
    return f"{head} ... {tail}"


def _quoted_passages(text: str, private: Sequence[str]) -> Iterator[Hit]:
    for start in range(len(text) - _QUOTATION_CHARS + 1):
        end = start + _QUOTATION_CHARS
        passage = text[start:end]
        if any(passage in private_text for private_text in private):
            yield Hit(start, end, "")


def _quoted_short_lines(text: str, private: Sequence[str]) -> Iterator[Hit]:
    lines: set[str] = set()
    for private_text in private:
        lines.update(map(str.strip, private_text.split("\n")))
    for line in lines:
        is_short = _SHORTEST_QUOTED_LINE <= len(line) < _QUOTATION_CHARS
        if not is_short or line not in text:
            continue
        if line.isascii() and line.isalpha():  # a lone word, such as "timeout", is more likely the vendor's own
            continue
        for match in re.finditer(re.escape(line), text):
            yield Hit(*match.span(), "")
