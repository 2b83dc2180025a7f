"""How calls look while they run, and the line that each leaves when it ends."""

import time
from collections.abc import Iterator, Sequence

from manyeyes.core.outcome import Outcome
from manyeyes.core.wording import dollars, duration
from manyeyes.engine.call import Call
from manyeyes.engine.fanout import Lane

SILENT_SECONDS = 15


def rows(lanes: Sequence[Lane]) -> Iterator[tuple[str, ...]]:
    for lane in lanes:
        for outcome in tuple(lane.outcomes):
            tokens = f"{outcome.output_tokens:,} tokens" if outcome.output_tokens else ""
            yield lane.label(outcome.channel.name), _ending(outcome), "", duration(outcome.seconds), tokens
        if call := lane.call:
            reply, status = call.reply, call.reply.status
            chars = reply.chars + reply.thinking_chars
            yield (
                lane.label(call.channel.name),
                state(call),
                f"{status.done:.3f}" if status and status.done is not None else "",
                duration(time.monotonic() - call.started_at) if call.started_at else "",
                f"~{chars // 4:,} tokens" if chars > 40 else "",
            )


def state(call: Call) -> str:
    """A slow stream and a silent hang must look different."""
    reply, quiet = call.reply, time.monotonic() - call.reply.heard_at
    if call.started_at is None:
        return "queued"
    if reply.status:
        return reply.status.text + (f" {reply.status.done:.0%}" if reply.status.done is not None else "")
    if quiet > SILENT_SECONDS:
        return f"silent for {duration(quiet)}"
    return "answering" if reply.chars else "thinking" if reply.started else "waiting"


def ended_line(label: str, outcome: Outcome, width: int) -> str:
    facts = [duration(outcome.seconds)]
    if outcome.output_tokens:
        facts.append(f"{outcome.input_tokens or 0:,} tokens in, {outcome.output_tokens:,} out")
    if outcome.cost_usd != 0:
        facts.append("cost unknown" if outcome.cost_usd is None else dollars(outcome.cost_usd))
    return f"  {label:<{width}}  {_ending(outcome)} ({', '.join(facts)})"


def _ending(outcome: Outcome) -> str:
    if outcome.problem is None:
        return "done"
    return "stopped" if outcome.problem.code == "cancelled" else f"failed: {outcome.problem.code}"
