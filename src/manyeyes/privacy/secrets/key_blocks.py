"""Finds private key blocks, however their lines are quoted, escaped or marked, and with either end missing."""

import re
from collections.abc import Iterator

from manyeyes.privacy.hit import Hit
from manyeyes.privacy.secrets.near_miss import compiled, is_words

_MARKER = r"-{4,5} ?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
_LINE = r"(?:[A-Za-z0-9+/]|\\/){32,}+=*"
_ESCAPE = r"\\+[nrt]|<br ?/?>|&#\w+;|%0[AD]"
_ARMOUR = r"(?:Proc-Type|DEK-Info|Version|Comment|Charset|Hash): [^\n\\]*"
_SHORT_LAST_LINE = r"(?:\\+[nr]|\r?\n)+[ \t>#*/+-]{0,80}+[A-Za-z0-9+/]+=*(?=\\+[nr]|[\r\n\"']|\Z)"
_PUTTY = r"Private-Lines: \d+\s+((?:[ +#>-]*[A-Za-z0-9+/=]{4,}+\s+)*[ +#>-]*[A-Za-z0-9+/=]{4,}+)(?![-:])"
_GAP = 120  # the most that quotes, indentation and line numbers put between two lines
_ARMOUR_GAP = 400


def find_key_blocks(text: str) -> Iterator[Hit]:
    if "Private-Lines" in text:
        yield from (
            Hit(*found.span(1), "PRIVATE_KEY") for found in compiled(_PUTTY).finditer(text) if _is_key(found[1])
        )
    if "PRIVATE KEY" not in text:
        return
    markers = list(compiled(_MARKER).finditer(text))
    position = 0
    for before, marker, after in zip([None, *markers], markers, [*markers[1:], None], strict=False):
        if marker[1] == "BEGIN":
            span = _forwards(text, marker, after)
        else:
            span = _backwards(text, max(position, before.end() if before else 0), marker)
        if span:
            position = span[1]
            yield Hit(*span, "PRIVATE_KEY")


def _forwards(text: str, begin: re.Match[str], following: re.Match[str] | None) -> tuple[int, int] | None:
    limit = following.start() if following else len(text)
    end = begin.end()
    lines: list[str] = []
    for line in compiled(_LINE).finditer(text, end, limit):
        gap = text[end : line.start()]
        if len(gap) > (_GAP if lines else _ARMOUR_GAP) or (not lines and _has_prose(gap)):
            break
        end = line.end()
        lines.append(line[0])
    if not _is_key("".join(lines)):
        return None
    if following and following[1] == "END" and limit - end <= _ARMOUR_GAP:
        return begin.start(), following.end()
    last = compiled(_SHORT_LAST_LINE).match(text, end, limit)
    return begin.start(), last.end() if last else end


def _backwards(text: str, floor: int, end: re.Match[str]) -> tuple[int, int] | None:
    """A diff's hunk, or a cut message, may show only the last lines."""
    start = end.start()
    for line in reversed(list(compiled(_LINE).finditer(text, floor, max(start, floor)))):
        gap = text[line.end() : start]
        if len(gap) > _GAP or len(line[0]) < 60 or (start < end.start() and _has_prose(gap)):
            break
        start = line.start()
    return (start, end.end()) if _is_key(text[start : end.start()]) else None


def _has_prose(gap: str) -> bool:
    return len(compiled("[A-Za-z]{3,}").findall(compiled(f"{_ESCAPE}|{_ARMOUR}").sub(" ", gap))) > 3


def _is_key(body: str) -> bool:
    # OpenSSH keys open with a long, fixed and repetitive head, so the test is looser than for a token.
    return len(body) >= 40 and len(set(body)) > 16 and not is_words(body[:256]) and "EXAMPLE" not in body
