"""What one call to one channel came to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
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
    traces: tuple[tuple[str, str], ...] = ()
    warnings: tuple[str, ...] = ()
    resets_at: float | None = None  # when a used-up allowance comes back, if the vendor said
    free_inround: str = ""  # which branch a free channel's failure took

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
            "free_inround": self.free_inround or None,
            "warnings": list(self.warnings),
        }


def total_cost(costs: Sequence[float | None]) -> float | None:
    return None if None in costs else round(sum(cost or 0 for cost in costs), 8)


def combined(outcomes: Sequence[Outcome]) -> Outcome:
    """One channel's calls on the parts of one material, as if they had been one."""

    def total(counts: list[int | None]) -> int | None:
        return sum(filter(None, counts)) if any(count is not None for count in counts) else None

    return replace(
        next((outcome for outcome in outcomes if not outcome.ok), outcomes[-1]),
        seconds=max(each.started_at + each.seconds for each in outcomes) - min(each.started_at for each in outcomes),
        attempts=sum(each.attempts for each in outcomes),
        input_tokens=total([each.input_tokens for each in outcomes]),
        output_tokens=total([each.output_tokens for each in outcomes]),
        reasoning_tokens=total([each.reasoning_tokens for each in outcomes]),
        cost_usd=total_cost([each.cost_usd for each in outcomes]),
        tool_calls=tuple(name for each in outcomes for name in each.tool_calls),
        warnings=tuple(dict.fromkeys(warning for each in outcomes for warning in each.warnings)),
    )
