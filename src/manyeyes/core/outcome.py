"""What one call to one channel came to."""

from dataclasses import dataclass
from typing import Any

from manyeyes.core.channel import Channel
from manyeyes.core.problems import Problem


@dataclass(frozen=True)
class Outcome:
    channel: Channel
    text: str = ""
    problem: Problem | None = None
    started_at: float = 0
    seconds: float = 0
    attempts: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    reasoning_tokens: int | None = None
    cost_usd: float | None = 0  # None: money may have been spent, and we cannot say how much
    model: str = ""
    terminal_reason: str = ""
    tool_calls: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return self.problem is None

    def as_json(self) -> dict[str, Any]:
        """Everything but the answer itself."""
        return {
            "ok": self.ok,
            "problem": self.problem.code if self.problem else None,
            "seconds": round(self.seconds, 2),
            "attempts": self.attempts,
            "tokens": {"input": self.input_tokens, "output": self.output_tokens, "reasoning": self.reasoning_tokens},
            "cost_usd": self.cost_usd,
            "tool_calls": len(self.tool_calls),
            "model": self.model or None,
            "terminal_reason": self.terminal_reason or None,
            "warnings": list(self.warnings),
        }
