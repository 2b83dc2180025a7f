"""Finds the shapes of the table. Each holds a long run that is not words, so only such places are searched."""

import binascii
from collections.abc import Iterator
from functools import cache

from manyeyes.privacy.hit import Hit
from manyeyes.privacy.secrets.near_miss import compiled, could_be_issued, is_made_up, is_random
from manyeyes.privacy.secrets.shapes import SHAPES, Shape

_RUN = b"x" * 16
_RUNS = bytes(ord("x" if code < 128 and (chr(code).isalnum() or chr(code) in "_-+/") else " ") for code in range(256))
_PLAIN_NAME = r"(?:[_/+-]++|[A-Z]?[a-z]{2,14}+(?![a-z])|[A-Z]{2,12}+(?![A-Za-z])|\d{1,4}+(?![A-Za-z0-9]))*+"
_REACH = 64  # how far a prefix can stand from its run
# A prefix starts a word, or follows an escape such as \n, %3D or a terminal colour.
_WORD_START = r"(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u[0-9a-fA-F]{4})|(?<=[\[;]\dm)|(?<=[\[;]\d\dm)"
_SAMPLE_CLAIMS = (b'"1234567890"', b"John Doe", b"example.com", b'"supabase-demo"', b'"iss":"joe"', b'"some"', b'"foo"')
_ENCODED_BLOCK = "LS0tLS1CRUdJTi"  # how base64 spells the start of a PEM block


def find_tokens(text: str) -> Iterator[Hit]:
    for start, end in _stretches(text):
        stretch = text[start:end]
        for prefix, shape in _prefixes():
            if prefix in stretch:
                yield from _matches(text, start, end, prefix, shape)
        if _ENCODED_BLOCK in stretch:
            for found in compiled(_ENCODED_BLOCK + "[A-Za-z0-9+/]{100,}=*").finditer(text, start, end):
                if b"PRIVATE KEY" in decoded(found[0][:64]):
                    yield Hit(*found.span(), "PRIVATE_KEY")


def decoded(base64: str) -> bytes:
    """Either alphabet, padded or not. A last character that spells no byte is dropped."""
    letters = compiled("[^A-Za-z0-9+/]").sub("", base64.replace("-", "+").replace("_", "/"))
    return binascii.a2b_base64((letters[:-1] if len(letters) % 4 == 1 else letters) + "==")


@cache
def _prefixes() -> list[tuple[str, Shape]]:
    return [(prefix, shape) for shape in SHAPES for prefix in shape.prefixes.split()]


def _stretches(text: str) -> list[list[int]]:
    runs = text.encode("ascii", "replace").translate(_RUNS) + b" "
    stretches: list[list[int]] = []
    end = 0
    while (start := runs.find(_RUN, end)) >= 0:
        end = runs.find(b" ", start)
        if compiled(_PLAIN_NAME).fullmatch(text, start, end):
            continue
        if stretches and start - _REACH <= stretches[-1][1]:
            stretches[-1][1] = end + _REACH
        else:
            stretches.append([max(start - _REACH, 0), end + _REACH])
    return stretches


def _matches(text: str, position: int, end: int, prefix: str, shape: Shape) -> Iterator[Hit]:
    while (at := text.find(prefix, position, end)) >= 0:
        position = at + 1
        start = _start(text, at, shape)
        if start is None or not (rest := compiled(shape.rest).match(text, at + len(prefix))):
            continue
        position = rest.end()
        body = rest.groupdict().get("body") or text[start:at] + rest[0]
        # Sixteen random capitals read as words too often for an AWS key to be tested for that.
        is_real = not is_made_up(body) if prefix == "AKIA" else is_random(body)
        is_real = is_real or (len(rest[0]) >= 16 and (len(prefix) > 3 or prefix == "sk-") and could_be_issued(body))
        if is_real and not _is_false_lead(text, start, prefix, rest[0]):
            yield Hit(start, rest.end(), shape.kind)


def _start(text: str, at: int, shape: Shape) -> int | None:
    if shape.lead:
        lead = compiled(shape.lead + r"\Z").search(text, max(at - _REACH, 0), at)
        return lead.start() if lead else None
    return at if compiled(_WORD_START).match(text, at) else None


def _is_false_lead(text: str, start: int, prefix: str, rest: str) -> bool:
    """A JWT from a manual, or a short prefix that encoded data spells by chance."""
    if prefix == "eyJ":
        claims = decoded(rest.split(".")[1])
        return any(sample in claims for sample in _SAMPLE_CLAIMS)
    if len(prefix) > 4:
        return False
    before = text[max(start - 40, 0) : start]
    if prefix.isalnum():
        return bool(compiled(r"[A-Za-z0-9+/]{40}\s*\Z|[A-Za-z0-9][+/_-]\Z").search(before)) and not _is_named(before)
    return bool(compiled(r"[\w-]{12}[_-]\Z").search(before)) and not _is_named(before)


def _is_named(before: str) -> bool:
    """Whether what leads up to a prefix is a name or a path, or stands apart from it."""
    run = compiled(r"[^\w+/-]").split(before.rstrip())[-1]
    return not is_random(run) or (before[-1].isspace() and run.isalnum() and run in (run.lower(), run.upper()))
