"""The one way out to vendors: the engine takes only a prompt that this gate has cleared."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import InitVar, dataclass
from typing import NamedTuple

from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import some_of
from manyeyes.privacy.hit import Hit
from manyeyes.privacy.masks import Masks
from manyeyes.privacy.personal.find import find_personal
from manyeyes.privacy.secrets.find import find_secrets, mask_secrets

_SEAL = object()
_EXPECT_MASKS = (
    "Names and personal data have been replaced by numbered placeholders in square brackets, always the same one for "
    "the same value. They are not faults. Write them exactly as they stand."
)


class Policy(NamedTuple):
    pii: str = ""  # "send" or "refuse"; anything else masks
    mask_secrets: bool = False
    terms: tuple[str, ...] = ()


class Sighting(NamedTuple):
    line: int  # counted from 0
    kind: str
    secret: bool


@dataclass(frozen=True)
class ClearedPrompt:
    system: str
    user: str
    fields: Mapping[str, str]  # the prompt's ingredients, for a reviewer that words its own instructions
    restore: Callable[[str], str]  # puts the masked values back into an answer
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("only the privacy gate makes a ClearedPrompt")


class Gate:
    """One gate gives one value the same placeholder in every prompt that it clears."""

    def __init__(self, held: Mapping[str, str], policy: Policy | None = None) -> None:
        self._held, self.policy = held, policy or Policy()
        self.masks = Masks(self.policy.terms, personal=self.policy.pii not in ("send", "refuse"))

    def sightings(self, text: str, *, personal: bool) -> Iterator[Sighting]:
        secrets = find_secrets(text, self._held)
        yield from _with_lines(text, secrets, secret=True)
        if personal:
            text = self.hide_secrets(text) if secrets else text  # a password in a URL is not also an email address
            yield from _with_lines(text, find_personal(text), secret=False)

    def check(self, sources: Iterable[tuple[str, Callable[[int], str]]]) -> None:
        """Stops for what the policy forbids. Each text comes with the function that names one of its lines."""
        places: dict[bool, list[str]] = {True: [], False: []}
        for text, where in sources:
            for line, kind, secret in self.sightings(text, personal=self.policy.pii == "refuse"):
                places[secret].append(f"{kind} at {where(line)}")
        codes = {"secret": places[True], "personal_data": places[False]}
        if problems := [Problem(code, some_of(found, 20)) for code, found in codes.items() if found]:
            raise StopError(Exit.REFUSED, *problems)

    def hide_secrets(self, text: str) -> str:
        """Whatever the policy."""
        return mask_secrets(text, self._held)

    def without_secrets(self, text: str) -> str:
        """Under --mask-secrets, with each secret replaced for good. Otherwise unchanged, for `clear` to refuse."""
        return self.hide_secrets(text) if self.policy.mask_secrets else text

    def clear(self, system: str, user: str, fields: Mapping[str, str] | None = None) -> ClearedPrompt:
        texts = [self.without_secrets(text) for text in (system, user)]
        self.check(zip(texts, (numbered("the instructions"), numbered("the prompt")), strict=True))
        self.masks.reserve("\n".join(texts))
        return self.clear_masked(self.masks.mask(texts[0]), self.masks.mask(texts[1]), fields)

    def clear_masked(self, system: str, user: str, fields: Mapping[str, str] | None = None) -> ClearedPrompt:
        """For a prompt put together from texts that were checked and masked whole, before they were cut up."""
        fields = fields or {}
        self.check((text, numbered("the prompt")) for text in (system, user, *fields.values()))
        system = f"{_EXPECT_MASKS}\n\n{system}" if self.masks.counts() else system
        return ClearedPrompt(system, user, fields, self.masks.restore, _SEAL)


def numbered(name: str) -> Callable[[int], str]:
    return lambda line: f"{name}:{line + 1}"


def _with_lines(text: str, hits: Iterable[Hit], *, secret: bool) -> Iterator[Sighting]:
    line = position = 0
    for hit in hits:
        line, position = line + text.count("\n", position, hit.start), hit.start
        yield Sighting(line, hit.kind, secret)
