"""Finds secrets: the exact values that we hold, private keys, known shapes, logins and labelled values."""

from collections.abc import Iterator, Mapping
from functools import partial

from manyeyes.privacy.hit import Hit, replace_hits, without_overlaps
from manyeyes.privacy.secrets.key_blocks import find_key_blocks
from manyeyes.privacy.secrets.labelled import find_labelled
from manyeyes.privacy.secrets.logins import find_logins
from manyeyes.privacy.secrets.near_miss import compiled
from manyeyes.privacy.secrets.tokens import find_tokens

_MOST_PASSES = 16
_SHORTEST = 11  # a label, a sign and a password


def find_secrets(text: str, held: Mapping[str, str]) -> list[Hit]:
    """`held` maps each value that we hold to the name of its variable."""
    hits = [*_held(text, held)]
    if len(text) >= _SHORTEST:
        lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
        # Of two hits on the same value, the first names it.
        hits += (*find_key_blocks(text), *find_tokens(text), *find_logins(text, lowered), *find_labelled(text, lowered))
    return without_overlaps(hits) if hits else hits


def mask_secrets(text: str, held: Mapping[str, str]) -> str:
    """A copy with `[REDACTED:KIND]` for each secret, and every line still at its number."""
    for _ in range(_MOST_PASSES):  # taking one value out can uncover another that was glued to it
        if not (hits := find_secrets(text, held)):
            break
        text = replace_hits(text, hits, partial(_mask, text))
    return text


def _mask(text: str, hit: Hit) -> str:
    line_ends = compiled(r"\r\n|[\r\n]").findall(text, hit.start, hit.end)
    if not line_ends:
        return f"[REDACTED:{hit.kind}]"
    margin = text[text.rfind("\n", 0, hit.start) + 1 : hit.start][:1]
    diff_sign = margin if margin in "+- " else ""
    return f"[REDACTED:{hit.kind}]" + "".join(line_end + diff_sign for line_end in line_ends)


def _held(text: str, held: Mapping[str, str]) -> Iterator[Hit]:
    for value, name in held.items():
        start = text.find(value) if value else -1
        while start >= 0:
            yield Hit(start, start + len(value), name)
            start = text.find(value, start + len(value))
