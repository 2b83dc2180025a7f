"""What to do about a verdict, and what else a sweep's rollouts point to."""

import math
from collections.abc import Iterator

from manyeyes.core.lookup import Json
from manyeyes.core.wording import count, shorten
from manyeyes.trials.scoring.evidence import HEAVY_LOAD, Evidence, named
from manyeyes.trials.scoring.exact import mean_delta
from manyeyes.trials.scoring.gates import Ruling
from manyeyes.trials.scoring.power import rollouts_for, tolerance_warnings


def faults(evidence: Evidence) -> list[Json]:
    """The last invalid rollout of each kind that names its problem."""
    rows = {row.get("problem") or row["reason"]: row for row in evidence.invalid if row.get("detail")}
    return [{"code": code, "detail": row["detail"], "fix": row.get("fix", "")} for code, row in rows.items()]


def fault_reasons(evidence: Evidence) -> list[str]:
    return [f"{each['code']}: {shorten(each['detail'], 200)}" for each in faults(evidence)]


def rollouts_to_settle(evidence: Evidence) -> int | None:
    """The size of a fresh confirm that would probably decide, if the effect is what it seems."""
    facts, tallies = evidence.facts, list(evidence.judged.values())
    if not tallies or facts["phase"] == "screen":
        return None
    effect = mean_delta(tallies)
    distance = effect if facts["mode"] == "add" else max(effect + facts["thresholds"]["loss_margin"], -effect)
    k = math.ceil(rollouts_for(max(distance, 0.01)) / (2 * len(tallies)))
    return int(max(k, facts["k"] + 1) * 2 * len(facts["tasks"]))


def next_step(ruling: Ruling, evidence: Evidence, settle: int | None) -> str:
    facts, name = evidence.facts, evidence.facts["candidate"]
    if ruling.verdict == "RERUN":
        if not ruling.failed_gates:
            return "Harvest tasks that the agent passes only some of the time, and sweep again."
        fixes = "".join(dict.fromkeys(f"{each['fix']} " for each in faults(evidence) if each["fix"]))
        paired = facts["phase"] != "recheck" or ruling.recheck_tasks
        return f"{fixes}Run {_sweep(facts, facts['phase'] if paired else 'confirm')}."
    if ruling.verdict == "CONFIRM" or (ruling.verdict == "INCONCLUSIVE" and not settle):
        return f"Run {_sweep(facts, 'confirm')}."
    if ruling.verdict == "INCONCLUSIVE" and settle:
        more = f"harvest more tasks or set k_confirm: {settle // (2 * len(facts['tasks']))}"
        return f"Change nothing yet. About {settle:,} rollouts would settle it: {more}, and confirm again."
    old = ", ".join(f"`manyeyes trial bury {each}`" for each in facts["replaces"])
    if ruling.verdict == "ACCEPT" and facts["mode"] == "swap":
        if evidence.never_fired("cand"):
            return f"Run {old}, and bury the candidate too: the agent never used it."
        return f"Run `manyeyes trial promote {name}`, which takes the place of {', '.join(facts['replaces'])}."
    return {
        "RECHECK": f"Run {_sweep(facts, 'recheck')} to see whether the drop was luck.",
        "KEEP": f"Run `manyeyes trial promote {name}`.",
        "KILL": f"Run `manyeyes trial bury {name}`.",
        "ACCEPT": f"Run {old}.",
        "REJECT": f"Keep {', '.join(facts['replaces'])}.",
        "UNMEASURED": f"Keep {', '.join(facts['replaces'])}; harvest a task on which the agent uses it.",
    }[ruling.verdict]


def notes(evidence: Evidence) -> Iterator[str]:
    facts = evidence.facts
    if not evidence.shows_firing:
        yield f"{facts['channel']} cannot show whether an item fired, so every task counts as exposed."
    if facts["phase"] != "screen":
        yield from tolerance_warnings(facts["thresholds"]["tolerance"], facts["k"])
    if facts["phase"] == "confirm" and facts["mode"] == "add" and (left_out := facts.get("tasks_left_out")):
        yield f"It left out {count(left_out, 'task')} of the store, so any harm there went unseen."
    if any(evidence.doubts()):
        return
    if evidence.never_fired("cand"):
        yield _why_unused(evidence)
    if unexposed := [task for task in evidence.tallies if task not in evidence.exposed]:
        yield f"Not counted, since the change was never visible there: {named(unexposed)}."
    if hopeless := [task for task, tally in evidence.judged.items() if tally.base + tally.cand == 0]:
        yield f"Never passed in either arm (too hard, or an over-fitted check): {named(hopeless)}."
    if busy := evidence.overloaded(1):
        heavy = evidence.overloaded(HEAVY_LOAD)
        yield f"{count(busy, 'rollout')} ran on a busy machine" + (f", {heavy} on an overloaded one." if heavy else ".")


def _why_unused(evidence: Evidence) -> str:
    if evidence.facts["kind"] == "rule":
        return "The agent read no file that the rule's globs match, so the rule never loaded."
    if evidence.firing()["cand"]["visible"]:
        return "The skill was visible, but the agent did not choose it: fix its description."
    return "The skill was never visible to the agent: fix its globs."


def _sweep(facts: Json, phase: str) -> str:
    """The same words resume a sweep that has not finished."""
    words = ["manyeyes trial sweep", *([] if facts["mode"] == "remove" else ["--candidate", facts["candidate"]])]
    words += [f"--replace {name}" for name in facts["replaces"]] + ["--phase", phase]
    given = {name: each for name, each in facts.get("given", {}).items() if phase == facts["phase"] or name == "only"}
    words += [f"--{name} {','.join(values)}" for name, values in given.items() if values]
    words += [f"--shard I/{facts['shard'][1]}"] * (phase == facts["phase"] and facts["shard"][1] > 1)
    return f"`{' '.join(words)}`"
