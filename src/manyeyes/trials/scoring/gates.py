"""The gates, and the verdict that follows from them."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from manyeyes.core.wording import some_of
from manyeyes.trials.scoring.evidence import Evidence, named
from manyeyes.trials.scoring.exact import lower_bound, p_of_gain, p_of_loss

ALPHA = Fraction(1, 20)
LOSS_CONFIDENCE = 0.90
_DROPS = ("collapse", "protected")


class Ruling(NamedTuple):
    verdict: str
    reasons: Sequence[str]
    failed_gates: Sequence[str] = ()  # of trust, gain, collapse, protected, noise and attribution
    recheck_tasks: Sequence[str] = ()


def rule_on(evidence: Evidence) -> Ruling:
    """For a screen or a confirm."""
    if doubts := list(evidence.doubts()):
        return Ruling("RERUN", doubts, ["trust"])
    return _on_adding(evidence) if evidence.facts["mode"] == "add" else _on_removing(evidence)


def rule_on_recheck(confirm: Evidence, recheck: Evidence, asked: Sequence[str]) -> Ruling:
    if doubts := [*recheck.doubts(), *_mismatches(confirm, recheck, asked)]:
        return Ruling("RERUN", doubts, ["trust"], asked)
    adding, drops = confirm.facts["mode"] == "add", _drops(recheck, asked)
    if drops:
        reason = f"The drop on {named(_tasks_of(drops))} came back on the recheck, so it is unlikely to be luck."
        return Ruling("KILL" if adding else "REJECT", [reason], list(drops))
    cleared = f"The drop on {named(list(asked))} did not come back on the recheck."
    ruling = Ruling("KEEP", [_gain_shown(confirm)]) if adding else _on_bound(confirm)
    return ruling._replace(reasons=[cleared, *ruling.reasons])


def chances(evidence: Evidence) -> tuple[Fraction, Fraction | None]:
    """p on all exposed tasks, and on the theme's: of a gain when adding, and else of a loss."""
    test = p_of_gain if evidence.facts["mode"] == "add" else p_of_loss
    theme = [tally for task, tally in evidence.judged.items() if task in evidence.facts["theme_tasks"]]
    return test(list(evidence.judged.values())), test(theme) if theme else None


def net_runs(evidence: Evidence) -> int:
    return sum(tally.cand - tally.base for tally in evidence.judged.values())


def largest_loss(evidence: Evidence) -> float:
    return -lower_bound(list(evidence.judged.values()), LOSS_CONFIDENCE) if evidence.judged else 1


def _on_adding(evidence: Evidence) -> Ruling:
    tallies = evidence.judged.values()
    if tallies and all(tally.base == tally.base_runs or tally.base + tally.cand == 0 for tally in tallies):
        return Ruling("RERUN", ["No gain was possible: each task always passed without it, or never passed at all."])
    failed = {}
    if not any(tally.delta > 0 for tally in tallies):
        failed["gain"] = "No task did better with it."
    if evidence.never_fired("cand"):
        failed["attribution"] = "The agent never used it, so no gain can be its doing."
    if evidence.facts["phase"] == "screen":
        hopeful = Ruling("CONFIRM", ["A task did better with it. A screen is too small to tell that from luck."])
        return Ruling("KILL", list(failed.values()), list(failed)) if failed else hopeful
    drops = _drops(evidence, evidence.exposed)
    failed |= _drop_reasons(drops)
    if _least_chance(evidence) > ALPHA:
        failed["noise"] = f"Luck alone does this well {_often(evidence)}; the bar is {float(ALPHA):.0%}."
    if not failed:
        return Ruling("KEEP", [_gain_shown(evidence), "No task got much worse."])
    if set(failed) <= set(_DROPS):
        return Ruling("RECHECK", [_gain_shown(evidence), *failed.values()], list(failed), _tasks_of(drops))
    unsettled = list(failed) == ["noise"] and net_runs(evidence) > 0
    return Ruling("INCONCLUSIVE" if unsettled else "KILL", list(failed.values()), list(failed))


def _on_removing(evidence: Evidence) -> Ruling:
    if _least_chance(evidence) <= ALPHA:
        return Ruling("REJECT", [f"The change does harm: luck alone does this badly {_often(evidence)}."])
    if evidence.facts["phase"] == "confirm" and (drops := _drops(evidence, evidence.exposed)):
        return Ruling("RECHECK", list(_drop_reasons(drops).values()), list(drops), _tasks_of(drops))
    return _on_bound(evidence)


def _on_bound(evidence: Evidence) -> Ruling:
    if unused := evidence.never_fired("base"):
        return Ruling("UNMEASURED", [f"The agent never used {some_of(unused)}, so these tasks cannot show its worth."])
    if evidence.facts["phase"] == "screen":
        return Ruling("INCONCLUSIVE", ["The screen showed no clear loss, but only a confirm can accept a change."])
    margin, loss = evidence.facts["thresholds"]["loss_margin"], largest_loss(evidence)
    bound = f"with {LOSS_CONFIDENCE:.0%} confidence the loss is at most {max(0, loss) * 100:.1f}"
    if loss < margin:
        return Ruling("ACCEPT", [f"A loss of {margin * 100:g} points is ruled out: {bound}."])
    return Ruling("INCONCLUSIVE", [f"A loss of {margin * 100:g} points is not ruled out: {bound}."])


def _drops(evidence: Evidence, among: Sequence[str]) -> dict[str, list[str]]:
    """The tasks that trip each of gates 2 and 3."""
    tolerance = Fraction(str(evidence.facts["thresholds"]["tolerance"]))
    fallen = {task: tally for task, tally in evidence.judged.items() if task in among and tally.delta < 0}
    collapsed = [task for task, tally in fallen.items() if -tally.delta > tolerance]
    spoilt = [task for task, tally in fallen.items() if tally.base == tally.base_runs]
    return {gate: tasks for gate, tasks in zip(_DROPS, (collapsed, spoilt), strict=True) if tasks}


def _drop_reasons(drops: dict[str, list[str]]) -> dict[str, str]:
    words = {"collapse": "Much worse with the change", "protected": "Always passed before the change, but not with it"}
    return {gate: f"{words[gate]}: {named(tasks)}." for gate, tasks in drops.items()}


def _tasks_of(drops: dict[str, list[str]]) -> list[str]:
    return sorted({task for tasks in drops.values() for task in tasks})


def _mismatches(confirm: Evidence, recheck: Evidence, asked: Sequence[str]) -> list[str]:
    before, after = confirm.facts, recheck.facts
    found = [f"The recheck's {name} is not the confirm's." for name in ("k", "model") if before[name] != after[name]]
    if missing := [task for task in asked if task not in after["tasks"]]:
        return [*found, f"The recheck left out {named(missing)}."]
    if edited := [task for task in asked if before["hashes"]["tasks"].get(task) != after["hashes"]["tasks"].get(task)]:
        found.append(f"Edited since the confirm: {named(edited)}.")
    return found


def _least_chance(evidence: Evidence) -> Fraction:
    return min(chance for chance in chances(evidence) if chance is not None)


def _often(evidence: Evidence) -> str:
    least = _least_chance(evidence)
    where = " on the theme's tasks" if least < chances(evidence)[0] else ""
    return ("less than 0.1%" if least < 0.001 else f"{float(least):.1%}") + f" of the time{where}"


def _gain_shown(evidence: Evidence) -> str:
    return f"The gain is unlikely to be luck, which does this well {_often(evidence)}."
