"""Which values are keys that we hold, and so must never leave."""

import re
from collections.abc import Iterable, Mapping

SHORTEST_KNOWN = 8  # a shorter value, such as "ollama", is an ordinary word
SHORTEST_AMBIENT = 16
BLANKS = " \t\r\n\xa0\u200b\ufeff"

GITHUB_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN")
_PLACEHOLDER = (
    r"(?i)(^|[-_ ])(your|my[-_ ]api|paste|insert|replace|placeholder|change[-_ ]?me|todo)([-_ ]|$)"
    r"|[-_ ]here$|^<.*>$|^\$|^%.*%$|\.\.\.|…|^(\w{1,6}[-_]){0,3}[x*]{3,}$|^(none|null|unset)$"
)
_SECRET_NAMES = ("_KEY", "_TOKEN", "_SECRET", "_PASSWORD", "_WEBHOOK_URL")


def is_placeholder(value: str) -> bool:
    return re.search(_PLACEHOLDER, value) is not None


def bare(value: str) -> str:
    """Without the blanks and quotes that come along when a key is pasted."""
    value = value.strip(BLANKS)
    return value[1:-1].strip(BLANKS) if len(value) > 1 and value[0] == value[-1] in "\"'" else value


def held_values(environ: Mapping[str, str], known: Iterable[tuple[str, str]] = ()) -> dict[str, str]:
    """Each value with its variable's name: the known keys, and any other variable that is named like one."""
    ambient = [
        (name, value)
        for name, value in environ.items()
        if name.upper().endswith(_SECRET_NAMES) and len(value) >= SHORTEST_AMBIENT and value[0] not in "/~"
    ]
    pairs = ((name, bare(value)) for name, value in (*ambient, *known))
    return {value: name for name, value in pairs if len(value) >= SHORTEST_KNOWN and not is_placeholder(value)}
