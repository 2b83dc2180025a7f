"""The types of a review that has been taken apart."""

from msgspec import Struct

from manyeyes.core.severity import Severity


class Claim(Struct, frozen=True):
    """One problem as one reviewer reported it. Claims about the same problem are later merged into a finding."""

    channel: str
    index: int  # among the claims of its answer, from 0
    severity: Severity
    title: str
    where: str = ""
    quote: str = ""
    why: str = ""
    fix: str = ""
    text: str = ""  # the whole block, as written


class ParsedAnswer(Struct, frozen=True):
    channel: str
    claims: tuple[Claim, ...] = ()
    unasked: str = ""  # what the reviewer thinks matters, although the request did not cover it
    prose: str = ""  # what has substance and stands outside any claim
    clean: bool = False  # the reviewer says that it found nothing, and says no more
