"""What the journal says of an outcome."""

from pathlib import Path

from manyeyes.core.wording import count, dollars
from manyeyes.state.store import Store
from manyeyes.trials import journal
from manyeyes.trials.decisions.standing import Standing
from manyeyes.trials.items.item import describe
from manyeyes.trials.scoring.document import TaskScore
from manyeyes.trials.scoring.score import score_sweeps
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import task_folders

LAYERS = {
    "always": "always-on skill",
    "gated": "gated skill",
    "rule": "rule",
    "rule-always": "rule without globs",
    "manual": "manual skill",
}


def origins(store: TrialStore) -> Store:
    """By the name of a drafted candidate: its theme, that theme's tasks and evidence, and what the draft cost."""
    return Store(store.path("results", "drafts.json"))


def record_outcome(store: TrialStore, decision: str, standing: Standing, reason: str = "", **more: str) -> None:
    item, facts = standing.item, describe(standing.item)
    score = standing.score if standing.sweeps else None
    reasons = score.reasons if score else []
    origin = {} if score and score.mode == "remove" else origins(store).read().get(item.name, {})
    fields = {
        "kind": item.kind,
        "globs": ", ".join(facts.globs) or "none",
        "theme": origin.get("theme", "none"),
        "layer": LAYERS[facts.tier],
        "screen": _figures(standing, "screen"),
        "confirm": _figures(standing, "confirm"),
        "recheck": _totals(score.rechecked) if score and score.rechecked else "",
        "decision": " ".join([f"{decision}.", *([reason] if reason else reasons)]),
        "suite": count(len(task_folders(store)), "task"),
        **more,
        "hash": item.hash,
        "evidence": " ".join(origin.get("evidence", ())),
    }
    if score:
        chances = [chance for chance in (score.p, score.p_theme) if chance is not None]
        fields |= {
            "replaces": ", ".join(score.replaces) if score.mode == "swap" else "",
            "p": f"{min(chances):.4f}" if chances else "",
            **provenance(standing, origin.get("cost_usd", 0)),
            "sweeps": standing.ids,
        }
    journal.record(store, decision, item.name, fields)
    if origin and "moved" in more:
        with origins(store).update() as drafts:
            del drafts[item.name]


def provenance(standing: Standing, draft_usd: float = 0) -> dict[str, str]:
    return {
        "model": standing.score.model or "unpinned",
        "results": ", ".join(Path(name).name for name in standing.score.files),
        "cost": dollars(standing.cost_usd + draft_usd),
    }


def _figures(standing: Standing, phase: str) -> str:
    sweeps = standing.where(lambda start: start["phase"] == phase).sweeps
    if not sweeps:
        return "not run"
    score = score_sweeps(sweeps)
    return f"{score.verdict}; {_totals(score.tasks)}"


def _totals(tasks: list[TaskScore]) -> str:
    base = f"{sum(task.base.passes for task in tasks)}/{sum(task.base.runs for task in tasks)}"
    cand = f"{sum(task.cand.passes for task in tasks)}/{sum(task.cand.runs for task in tasks)}"
    return f"base {base}, cand {cand} on {count(len(tasks), 'task')}"
