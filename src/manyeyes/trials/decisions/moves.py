"""Promote, bury and restore: the only ways in and out of the live folders. Each is journalled."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.core.problems import bad_input, nearest
from manyeyes.trials.decisions import graveyard
from manyeyes.trials.decisions.outcomes import provenance, record_outcome
from manyeyes.trials.decisions.standing import Standing, candidate_names, open_sweeps, standing_of
from manyeyes.trials.items.harness import Item, items_of, live_item, read_candidate, read_harness
from manyeyes.trials.store import TrialStore, refused
from manyeyes.trials.sweep.baseline import keep_baseline

_EARNED = ("KEEP", "ACCEPT")


class Move(NamedTuple):
    name: str
    decision: str
    to: str

    def __str__(self) -> str:
        return f"{self.decision}: {self.name} is in {self.to}"


def promote(store: TrialStore, name: str, *, force: bool = False, reason: str = "") -> list[Move]:
    standing = standing_of(store, read_candidate(store, name))
    if not (objection := _objection(store, standing)):
        return _promote(store, standing, standing.verdict, reason)
    if not force:
        measure = f"Measure it with `manyeyes trial evolve --candidate {name}`."
        raise refused(objection, standing.score.next if standing.verdict not in ("", *_EARNED) else measure)
    return _promote(store, standing, "FORCED", f"Overruled: {objection}. {_forced(reason)}")


def carry_out(store: TrialStore, standing: Standing) -> list[Move]:
    """Acts on KEEP, KILL or ACCEPT."""
    score, name = standing.score, standing.item.name
    reason, removal = " ".join(score.reasons), score.mode == "remove"
    now = live_item(read_harness(store), name) if removal else read_candidate(store, name)
    if now.hash != standing.item.hash:
        raise refused(f"{name} has changed since it was tested", "Run this again to measure it as it is.")
    if removal or standing.verdict == "KILL":
        return [_bury(store, standing, standing.verdict, reason, live=removal)]
    if standing.verdict == "ACCEPT" and standing.went_unused:
        reason = f"{reason} The agent never used {name}, so it goes too."
        return [*_bury_replaced(store, standing), _bury(store, standing, "UNUSED", reason, live=False)]
    return _promote(store, standing, standing.verdict, "")


def bury(store: TrialStore, name: str, *, force: bool = False, reason: str = "", live: bool = False) -> list[Move]:
    """Where a candidate and a live item share the name, the candidate goes, unless `live` is set."""
    harness = read_harness(store)
    known = [*candidate_names(store), *(item.name for item in items_of(harness))]
    if name not in known:
        close = nearest(name, known) if known else ""
        raise bad_input(f"there is no candidate or live item '{name}'. {close}".strip(), "See `manyeyes trial status`.")
    live = live or name not in candidate_names(store)
    item = live_item(harness, name) if live else read_candidate(store, name)
    standing = standing_of(store, item, live=live).where(lambda start: not live or start["replaces"] == [name])
    helps = standing.verdict == ("REJECT" if live else "KEEP")
    if helps and not force:
        raise refused(f"{name} was measured to help ({standing.verdict})", "Give --force and --reason to bury it.")
    earned = standing.verdict == "ACCEPT" if live else standing.verdict in ("KILL", "REJECT")
    if force and not earned:
        reason = _forced(reason)
    reason = reason or (" ".join(standing.score.reasons) if earned else "No reason given.")
    return [_bury(store, standing, standing.verdict if earned else "BURIED", reason, live=live)]


def restore(store: TrialStore, name: str, *, force: bool = False, reason: str = "") -> list[Move]:
    grave = graveyard.find_grave(store, name)
    item = grave.item(grave.name if force else graveyard.slug(grave.name))
    target = graveyard.live_path(store, item) if force else store.path("candidate", item.name)
    if force:
        _refuse_overwriting(store, item.name)
    elif os.path.lexists(target):
        raise refused(f"there is already a candidate {item.name}", "Bury or rename that one first.")
    graveyard.exhume(grave, item, target)
    to = target.relative_to(store.top).as_posix()
    reason = _forced(reason) if force else reason or "To be measured again."
    record_outcome(store, "RESTORED", Standing(item, []), reason, moved=to)
    return [Move(item.name, "RESTORED", to)]


def _promote(store: TrialStore, standing: Standing, decision: str, reason: str) -> list[Move]:
    item = standing.item
    _refuse_overwriting(store, item.name, standing.score.replaces if decision == "ACCEPT" else ())
    moves = _bury_replaced(store, standing) if decision == "ACCEPT" else []
    graveyard.carry(item, store.path("candidate", item.name), target := graveyard.live_path(store, item))
    to = target.relative_to(store.top).as_posix()
    record_outcome(store, decision, standing, reason, moved=to)
    if decision == "KEEP":
        score = standing.score
        rates = {task.task: task.cand.rate for task in score.tasks}
        keep_baseline(store, rates, harness_hash=score.hashes["cand"], model=score.model)
    return [*moves, Move(item.name, decision, to)]


def _bury_replaced(store: TrialStore, swap: Standing) -> list[Move]:
    reason = f"Swapping it for {swap.item.name} showed no loss."
    replaced = [Standing(live_item(read_harness(store), name), []) for name in swap.score.replaces]
    return [_bury(store, each, "REPLACED", reason, live=True, **provenance(swap)) for each in replaced]


def _bury(store: TrialStore, standing: Standing, decision: str, reason: str, *, live: bool, **more: str) -> Move:
    item = standing.item
    source = graveyard.live_path(store, item) if live else store.path("candidate", item.name)
    to = graveyard.inter(store, item, source, f"{decision}. {reason}").relative_to(store.top).as_posix()
    record_outcome(store, decision, standing, reason, moved=to, **more)
    return Move(item.name, decision, to)


def _objection(store: TrialStore, standing: Standing) -> str:
    name = standing.item.name
    if not standing.sweeps:
        edited = open_sweeps(store, standing.item).sweeps
        return f"{name} has changed since it was tested" if edited else f"{name} has not been measured"
    if standing.verdict not in _EARNED:
        return f"the verdict on {name} is {standing.verdict}, and promoting takes KEEP or ACCEPT"
    if standing.verdict == "ACCEPT" and standing.went_unused:
        return f"the agent never used {name}"
    if standing.verdict == "ACCEPT" and standing.today(store).sweeps[-1:] != standing.sweeps[-1:]:
        return f"the live items have changed since the swap for {name} was tested"
    return ""


def _refuse_overwriting(store: TrialStore, name: str, leaving: Sequence[str] = ()) -> None:
    """A skill and a rule may not share a name either."""
    for kind in () if name in leaving else ("skill", "rule"):
        if os.path.lexists(path := graveyard.live_path(store, Item(name, kind, {}))):
            where = path.relative_to(store.top).as_posix()
            raise refused(
                f"{where} exists, and is never overwritten", f"Run `manyeyes trial bury {name} --live` first."
            )


def _forced(reason: str) -> str:
    return f"Forced: {reason}" if reason.strip() else "Forced, with no reason given."
