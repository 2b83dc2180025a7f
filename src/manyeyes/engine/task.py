"""What a call is asked to do."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from manyeyes.core.answer import MARKER
from manyeyes.core.tokens import likely_tokens
from manyeyes.privacy.gate import ClearedPrompt


@dataclass(frozen=True)
class Workplace:
    """Where an agent or a command edits. What it changes there is its answer, so it needs no end marker."""

    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Task:
    prompt: ClearedPrompt
    marker: str = MARKER
    review: bool = True  # False for a question or a plan, whose answer is judged more leniently
    part: tuple[int, int] = (1, 1)
    covers: str = ""  # the span of the material, if this is a part of it
    workplace: Workplace | None = None

    @cached_property
    def text(self) -> str:
        return f"{self.prompt.system}\n\n{self.prompt.user}"

    @cached_property
    def tokens(self) -> int:
        return likely_tokens(self.text)
