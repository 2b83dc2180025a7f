"""Weighs what the transport reported against what the answer holds."""

import re
from typing import NamedTuple

from manyeyes.core.answer import without_thinking
from manyeyes.core.channel import Channel
from manyeyes.core.events import Fault
from manyeyes.engine.reply import Reply
from manyeyes.engine.task import Task
from manyeyes.engine.weighing.content import judge

# These say that the text itself is unsound, whatever it looks like.
_SPOILS = ("truncated", "refused", "overflow")


class Verdict(NamedTuple):
    text: str
    fault: Fault | None
    note: str = ""


def weigh(channel: Channel, task: Task, reply: Reply) -> Verdict:
    raw = reply.text
    if task.workplace or (reply.fault and reply.fault.code == "overflow"):
        return Verdict(without_thinking(raw), reply.fault)
    # An API's own stop reason vouches for a quick answer; a program's does not.
    needs_marker = task.review or not channel.provider
    judged = judge(raw, prompt=task.text, marker=task.marker, review=task.review)
    marked = judged.fault is None
    if judged.fault and judged.fault.code == "truncated" and not needs_marker:
        judged = judge(raw, prompt=task.text, marker=None, review=task.review)
    text = judged.text if judged.text or judged.fault is None else without_thinking(raw)
    fault = reply.fault
    if fault and marked and _whole_despite(fault, channel, reply):
        return Verdict(text, None, f"kept a complete answer despite {fault.code}: {fault.detail}")
    if not judged.text.strip() and _thought_itself_out(reply, raw):
        fix = "Raise the `max_tokens` field of this channel, or lower its `effort`."
        return Verdict(
            text, Fault("truncated", "reasoning used the whole output budget, and left none for the answer", fix=fix)
        )
    return Verdict(text, fault or judged.fault)


def _whole_despite(fault: Fault, channel: Channel, reply: Reply) -> bool:
    if fault.code in _SPOILS:
        return False
    # An API must give its terminal signal. Programs misreport in both directions, so there the content decides.
    return not channel.provider or (reply.ended and fault.code in ("timeout", "cancelled"))


def _thought_itself_out(reply: Reply, raw: str) -> bool:
    stopped_at_cap = reply.fault is not None and reply.fault.code == "truncated" and reply.ended
    return stopped_at_cap and bool(reply.thinking_chars or reply.usage.reasoning or reply.usage.output or raw.strip())


def other_model(asked: str, served: str) -> bool:
    """A snapshot of the model asked for, or its name without a route's prefix, is the same model."""

    def core(model: str) -> str:
        name = re.sub(r":(free|latest)$", "", model.lower().rpartition("/")[2])
        return re.sub(r"[-@](latest|\d{3,8}|20\d\d-\d\d-\d\d|\d\d-\d\d)$", "", name).replace(".", "-")

    alias = asked.isalpha() and asked.lower() in served.lower()  # such as "sonnet"
    return bool(asked and served) and not alias and core(asked) not in (core(served), served.lower())
