"""What one reviewer wrote, taken apart."""

from dataclasses import dataclass

from manyeyes.core.severity import Severity


@dataclass(frozen=True)
class Claim:
    channel: str
    index: int
    severity: Severity
    title: str
    where: str = ""
    quote: str = ""
    why: str = ""
    fix: str = ""
    text: str = ""  # the whole block, as written


@dataclass(frozen=True)
class ParsedAnswer:
    channel: str
    claims: tuple[Claim, ...] = ()
    unasked: str = ""
    prose: str = ""  # what has substance and stands outside any finding
    clean: bool = False
