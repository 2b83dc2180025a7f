"""What a call is asked to do."""

from dataclasses import dataclass
from functools import cached_property

from manyeyes.core.answer import MARKER
from manyeyes.core.tokens import likely_tokens
from manyeyes.privacy.gate import ClearedPrompt


@dataclass(frozen=True)
class Task:
    prompt: ClearedPrompt
    marker: str = MARKER
    review: bool = True  # False for a question or a plan, whose answer is judged more leniently
    part: tuple[int, int] = (1, 1)
    covers: str = ""  # the span of the material, if this is a part of it

    @cached_property
    def text(self) -> str:
        return f"{self.prompt.system}\n\n{self.prompt.user}"

    @cached_property
    def tokens(self) -> int:
        return likely_tokens(self.text)
