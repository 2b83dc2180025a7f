"""Regular expressions that are compiled at their first use, since most runs need few of them."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        compiled = re.compile(self.pattern, self._flags)
        attribute = getattr(compiled, name)
        setattr(self, name, attribute)  # the next use does not come here
        return attribute


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Use it in place of `re.compile` at the top of a module."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))
