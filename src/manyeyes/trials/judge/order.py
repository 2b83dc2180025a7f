"""`advise order`: which live items a prune pass should measure first."""

from collections.abc import Sequence

import msgspec

from manyeyes.core.wording import columns
from manyeyes.record.console import Console
from manyeyes.trials.items.harness import Item
from manyeyes.trials.items.item import describe
from manyeyes.trials.judge.calls import Judge
from manyeyes.trials.judge.question import JudgeQuestion
from manyeyes.trials.sessions.usage import usage_by_item

_QUESTION = JudgeQuestion(
    "order",
    "How removable is this instruction of a coding agent? 0: vital. 4: obvious, stale, or said by another.",
    {"rating": 4},
)


class _RatingAnswer(msgspec.Struct, frozen=True):
    rating: float


class RatedItem(msgspec.Struct, frozen=True):
    name: str
    rating: float | None  # None without a judge
    hint: str


class OrderAdvice(msgspec.Struct, frozen=True):
    judged: bool
    items: list[RatedItem]  # the most removable first


async def advise_order(judge: Judge, items: Sequence[Item]) -> OrderAdvice:
    """Without a judge, and between equal ratings, the least used item comes first, and then the largest."""
    usage = usage_by_item(judge.store)
    days = judge.store.config.usage_days

    def least_used_first(item: Item) -> tuple[int, int]:
        return usage[item.name].uses, -describe(item).always_on

    items = sorted(items, key=least_used_first)
    listing = _listing(items)
    unrated = []
    materials = []
    for item in items:
        uses = usage[item.name].uses
        size = describe(item).always_on
        hint = f"used {uses}x in {days} days, {size:,} always-on characters"
        unrated.append(RatedItem(item.name, rating=None, hint=hint))
        materials.append(f"{item.name} ({hint}):\n{item.text}\n\nAll:\n{listing}")

    answers = await judge.ask(_QUESTION, materials, _RatingAnswer)
    if answers is None:
        return OrderAdvice(judged=False, items=unrated)

    rated = []
    for entry, answer in zip(unrated, answers, strict=True):
        rated.append(RatedItem(entry.name, answer.rating, entry.hint))
    rated.sort(key=lambda entry: entry.rating or 0, reverse=True)
    return OrderAdvice(judged=True, items=rated)


def show_order(advice: OrderAdvice, console: Console) -> None:
    if not advice.items:
        console.say("There are no skills or rules.")
        return

    rows = []
    for item in advice.items:
        rating = ""
        if item.rating is not None:
            rating = f"removable {item.rating:g}/4"
        rows.append((item.name, rating, item.hint))
    console.say("\n".join(columns(rows)))


def _listing(items: Sequence[Item]) -> str:
    """All the items in a line each, so that the judge can see which ones overlap."""
    lines = []
    for item in items:
        description = describe(item)
        summary = description.description or description.trigger
        lines.append(f"{item.name}: {summary}")
    return "\n".join(lines)
