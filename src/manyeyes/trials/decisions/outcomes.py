"""What the journal says of an outcome."""

from collections.abc import Sequence
from pathlib import Path

from manyeyes.core.cost import Cost
from manyeyes.core.wording import count, dollars
from manyeyes.trials import journal
from manyeyes.trials.decisions.origins import DraftOrigin, forget_origin, origin_of
from manyeyes.trials.decisions.standing import Standing
from manyeyes.trials.items.item import describe
from manyeyes.trials.scoring.document import ArmScore, Score, TaskScore
from manyeyes.trials.scoring.score import score_sweeps
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import task_folders

UNPINNED = "unpinned"  # stands for the model of an agent that names none
LAYER_NAMES = {
    "always": "always-on skill",
    "gated": "gated skill",
    "rule": "rule",
    "rule-always": "rule without globs",
    "manual": "manual skill",
}


def record_outcome(
    store: TrialStore,
    decision: str,
    standing: Standing,
    reason: str = "",
    *,
    moved_to: str = "",
    replaced_by: Standing | None = None,
) -> None:
    """The journal leaves out a fact that is empty. `replaced_by` is the swap that an item has lost to."""
    item = standing.item
    description = describe(item)
    is_removal = bool(standing.sweeps) and standing.score.mode == "remove"
    # A live item may share its name with a drafted candidate.
    origin = DraftOrigin() if is_removal else origin_of(store, item.name)

    facts = {
        "kind": item.kind,
        "globs": ", ".join(description.globs) or "none",
        "theme": origin.theme or "none",
        "layer": LAYER_NAMES[description.tier],
        "screen": _phase_in_words(standing, "screen"),
        "confirm": _phase_in_words(standing, "confirm"),
        "recheck": _recheck_in_words(standing),
        "decision": f"{decision}. {reason or standing.reason}",
        "suite": count(len(task_folders(store)), "task"),
        "moved": moved_to,
    }
    if replaced_by:
        facts.update(_provenance(replaced_by, draft_cost=Cost()))
    facts["hash"] = item.hash
    facts["evidence"] = " ".join(origin.evidence)

    if standing.sweeps:
        score = standing.score
        if score.mode == "swap":
            facts["replaces"] = ", ".join(score.replaces)
        facts["p"] = _least_p(score)
        facts.update(_provenance(standing, draft_cost=origin.cost))
        facts["sweeps"] = standing.sweep_ids

    journal.record(store, decision, item.name, facts)
    if moved_to and not is_removal:
        forget_origin(store, item.name)


def _provenance(standing: Standing, draft_cost: Cost) -> dict[str, str]:
    score = standing.score
    cost = standing.cost + draft_cost
    file_names = [Path(file).name for file in score.files]
    return {
        "model": score.model or UNPINNED,
        "results": ", ".join(file_names),
        "cost": dollars(cost.usd),
    }


def _least_p(score: Score) -> str:
    known = [chance for chance in (score.p, score.p_theme) if chance is not None]
    if not known:
        return ""
    return f"{min(known):.4f}"


def _phase_in_words(standing: Standing, phase: str) -> str:
    sweeps = standing.where(lambda start: start.phase == phase).sweeps
    if not sweeps:
        return "not run"
    score = score_sweeps(sweeps)
    return f"{score.verdict}; {_passes_in_words(score.tasks)}"


def _recheck_in_words(standing: Standing) -> str:
    if not standing.sweeps or not standing.score.rechecked:
        return ""
    return _passes_in_words(standing.score.rechecked)


def _passes_in_words(tasks: Sequence[TaskScore]) -> str:
    base = _passes_of_runs([task.base for task in tasks])
    cand = _passes_of_runs([task.cand for task in tasks])
    return f"base {base}, cand {cand} on {count(len(tasks), 'task')}"


def _passes_of_runs(arms: Sequence[ArmScore]) -> str:
    passes = 0
    runs = 0
    for arm in arms:
        passes += arm.passes
        runs += arm.runs
    return f"{passes}/{runs}"
