"""The redactor that everything shown or saved passes through, before any cutting or wrapping."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from manyeyes.core.wording import printable
from manyeyes.privacy.hit import Hit, replace_hits
from manyeyes.privacy.personal import find_personal
from manyeyes.privacy.secrets import mask_secrets
from manyeyes.privacy.terms import find_terms


def label(hit: Hit) -> str:
    return f"[REDACTED:{hit.kind}]"


class Redactor:
    def __init__(self, held: Mapping[str, str]) -> None:
        self.held = dict(held)
        self.terms: Sequence[str] = ()  # the names that the user masks
        home = str(Path.home())
        self._home = re.compile(rf"(?<![\w.]){re.escape(home)}(?![\w-])") if len(home) > 3 else None

    def deliverable(self, text: str) -> str:
        """For answers, reports and --json: no secrets."""
        return mask_secrets(text, self.held)

    def shareable(self, text: str) -> str:
        """For the console, the log and diagnostics: no personal data either, and the home folder as ~."""
        text = self.deliverable(text)
        text = replace_hits(text, [*find_personal(text), *(find_terms(text, self.terms) if self.terms else ())], label)
        return printable(self._home.sub("~", text) if self._home else text)


def redact_json(value: Any, redact: Callable[[str], str]) -> Any:
    """Redacts the strings one by one, since escaping would hide a value from the detectors."""
    if isinstance(value, str):
        return redact(value)
    if isinstance(value, Mapping):
        return {key: redact_json(item, redact) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [redact_json(item, redact) for item in value]
    return value
