"""The redactor that everything shown or saved passes through, before any cutting or wrapping."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from manyeyes.core.wording import printable
from manyeyes.privacy.hit import Hit, replace_hits
from manyeyes.privacy.personal.find import find_personal
from manyeyes.privacy.secrets.find import mask_secrets
from manyeyes.privacy.terms import find_terms


def label(hit: Hit) -> str:
    return f"[REDACTED:{hit.kind}]"


class Redactor:
    """A round redacts the same short strings again and again, so their results are kept."""

    def __init__(self, held: Mapping[str, str]) -> None:
        self.held = dict(held)
        self.terms: Sequence[str] = ()  # the names that the user masks
        self._home = str(Path.home())
        self._remembered = lru_cache(maxsize=20_000)(self._redact)

    def deliverable(self, text: str) -> str:
        """For answers, reports and --json: no secrets."""
        return self._recall(text, shared=False)

    def shareable(self, text: str) -> str:
        """For the console, the log and diagnostics: no personal data either, and the home folder as ~."""
        return self._recall(text, shared=True)

    def _recall(self, text: str, *, shared: bool) -> str:
        redact = self._remembered if len(text) < 1_000 else self._redact
        return redact(text, shared, len(self.held), tuple(self.terms))  # `held` only ever grows

    def _redact(self, text: str, shared: bool, _keys: int, terms: tuple[str, ...]) -> str:
        text = mask_secrets(text, self.held)
        if not shared:
            return text
        text = replace_hits(text, [*find_personal(text), *(find_terms(text, terms) if terms else ())], label)
        if len(self._home) > 3 and self._home in text:
            text = re.sub(rf"(?<![\w.]){re.escape(self._home)}(?![\w-])", "~", text)
        return printable(text)


def redact_json(value: Any, redact: Callable[[str], str]) -> Any:
    """Redacts the strings one by one, since escaping would hide a value from the detectors."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, Mapping):
        return {key: redact_json(item, redact) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_json(item, redact) for item in value]
    return value
