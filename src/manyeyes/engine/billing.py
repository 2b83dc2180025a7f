"""What an attempt has cost, from what the vendor said about it."""

from typing import NamedTuple

from manyeyes.core.channel import Channel
from manyeyes.engine.reply import Reply

CHARS_A_TOKEN = 4

# A vendor that reports one of these before its answer begins has done no work.
_UNBILLED_FAULTS = (
    "auth",
    "not_logged_in",
    "quota",
    "rate_limited",
    "unknown_model",
    "too_long",
    "bad_request",
    "cli_changed",
)


class Charge(NamedTuple):
    usd: float | None  # None: money may have been spent, and there is no price to go by
    estimated: bool = False


def charge_for(channel: Channel, reply: Reply, prompt_tokens: int) -> Charge:
    usage = reply.usage
    if channel.billing == "subscription" or _was_turned_away(reply):
        return Charge(0)
    if usage.cost is not None and (channel.provider or channel.paid):
        return Charge(usage.cost)
    if not channel.paid:
        return Charge(0)
    if channel.price is None:
        return Charge(None)
    if usage.input is not None and usage.output is not None and reply.ended:
        return Charge(channel.price.of(usage.input, usage.output))

    output_tokens = (reply.chars + reply.thinking_chars) // CHARS_A_TOKEN
    return Charge(channel.price.of(usage.input or prompt_tokens, output_tokens), estimated=True)


def _was_turned_away(reply: Reply) -> bool:
    if reply.started or reply.fault is None:
        return False
    return not reply.accepted or reply.fault.code in _UNBILLED_FAULTS
