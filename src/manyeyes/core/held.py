"""Finds the keys that this process holds, so that none of them is ever sent or printed."""

import re
from collections.abc import Iterable, Mapping

GITHUB_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")
BLANKS = " \t\r\n\xa0\u200b\ufeff"
SHORTEST_KNOWN = 8  # a shorter value, such as "ollama", is an ordinary word

_SHORTEST_GUESSED = 16  # for a variable that only its name marks as a key
_SECRET_SUFFIXES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD", "_WEBHOOK_URL")
_PLACEHOLDER = r"""(?ix)
      (^|[-_ ]) (your|my[-_ ]api|paste|insert|replace|placeholder|change[-_ ]?me|todo) ([-_ ]|$)
    | [-_ ]here$
    | ^<.*>$
    | ^\$ | ^%.*%$                    # a variable that no shell expanded
    | \.\.\. | …
    | ^(\w{1,6}[-_]){0,3} [x*]{3,}$   # such as sk-xxxx
    | ^(none|null|unset)$
"""


def is_placeholder(value: str) -> bool:
    return re.search(_PLACEHOLDER, value) is not None


def bare(value: str) -> str:
    """The value without the blanks and quotes that come along when a key is pasted."""
    value = value.strip(BLANKS)
    for quote in ('"', "'"):
        if len(value) > 1 and value.startswith(quote) and value.endswith(quote):
            return value[1:-1].strip(BLANKS)
    return value


def held_values(environ: Mapping[str, str], known: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
    """Maps each key to its variable's name. That covers the known keys, and any variable that is named like one."""
    variables = []
    for name, value in environ.items():
        if _looks_like_a_key(name, value):
            variables.append((name, value))
    variables.extend(known)

    names = {}
    for name, value in variables:
        key = bare(value)
        if len(key) >= SHORTEST_KNOWN and not is_placeholder(key):
            names[key] = name
    return names


def _looks_like_a_key(name: str, value: str) -> bool:
    if not name.upper().endswith(_SECRET_SUFFIXES):
        return False
    is_path = value.startswith(("/", "~"))
    return len(value) >= _SHORTEST_GUESSED and not is_path
