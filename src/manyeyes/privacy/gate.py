"""The one way out to vendors: the engine takes only a prompt that this gate has cleared."""

from collections.abc import Mapping
from dataclasses import InitVar, dataclass

from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import some_of
from manyeyes.privacy.secrets import find_secrets

_SEAL = object()


@dataclass(frozen=True)
class ClearedPrompt:
    """`fields` holds the prompt's ingredients, for a reviewer that words its own instructions."""

    system: str
    user: str
    fields: Mapping[str, str]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the privacy gate makes a ClearedPrompt")


class Gate:
    def __init__(self, held: Mapping[str, str]) -> None:
        self._held = held

    def check(self, sources: Mapping[str, str]) -> None:
        """Stops if any of these named texts holds a secret, naming each one's kind and line."""
        places = [
            f"{hit.kind} at {name}:{text.count(chr(10), 0, hit.start) + 1}"
            for name, text in sources.items()
            for hit in find_secrets(text, self._held)
        ]
        if places:
            raise StopError(Exit.REFUSED, Problem("secret", some_of(places, 20)))

    def clear(self, system: str, user: str, fields: Mapping[str, str] | None = None) -> ClearedPrompt:
        fields = fields or {}
        extra = {name: text for name, text in fields.items() if text not in user}
        self.check({"instructions": system, "prompt": user, **extra})
        return ClearedPrompt(system, user, fields, _SEAL)
