"""The score as `trial score --json` prints it.

After a recheck, `tasks`, `effect`, `p` and `firing` stay the confirm's and `rechecked` holds the recheck's tasks.
`progress`, `invalid`, `cost_usd`, `tokens` and `seconds` are always those of the newest sweep alone.
"""

from collections import Counter
from collections.abc import Sequence

from manyeyes.core.lookup import Json
from manyeyes.trials.scoring import advice
from manyeyes.trials.scoring.evidence import Evidence
from manyeyes.trials.scoring.exact import lower_bound, mean_delta, upper_bound
from manyeyes.trials.scoring.gates import ALPHA, LOSS_CONFIDENCE, GateDecision, net_runs, p_values


def score_document(
    decision: GateDecision, *, measured: Evidence, newest: Evidence, recheck: Evidence | None = None
) -> Json:
    """`measured` is the sweep that the verdict rests on. It is `newest` too, unless the newest is a recheck."""
    faults = advice.faults(newest)
    to_settle = None
    if decision.verdict == "INCONCLUSIVE":
        to_settle = advice.rollouts_to_settle(measured)
    if decision.verdict == "RERUN":
        reasons = [fault.reason for fault in faults]
        reasons += decision.reasons
        next_step = advice.next_step(decision, newest, to_settle)
    else:
        reasons = list(decision.reasons)
        next_step = advice.next_step(decision, measured, to_settle)

    conditions = newest.conditions
    fixed_thresholds = {"alpha": float(ALPHA), "loss_confidence": LOSS_CONFIDENCE}
    files = [str(path) for path in measured.sweep.files + newest.sweep.files]
    luck = p_values(measured)
    invalid_by_reason = Counter(row["reason"] for row in newest.invalid)
    attempts = newest.sweep.rows + newest.sweep.set_aside
    return {
        "schema": 1,
        "verdict": decision.verdict,
        "reasons": reasons,
        "next": next_step,
        "notes": list(advice.notes(measured)),
        "failed_gates": list(decision.failed_gates),
        "thresholds": conditions.thresholds | fixed_thresholds,
        "candidate": conditions.candidate,
        "kind": conditions.kind,
        "phase": conditions.phase,
        "mode": conditions.mode,
        "replaces": conditions.replaces,
        "channel": conditions.channel,
        "model": conditions.model,
        "k": conditions.repeats,
        "hashes": conditions.hashes,
        "files": list(dict.fromkeys(files)),
        "recheck_tasks": list(decision.recheck_tasks),
        "rollouts_to_settle": to_settle,
        "tasks": _tasks(measured),
        "rechecked": _tasks(recheck) if recheck else [],
        "effect": _effect(measured),
        "p": float(luck.overall) if measured.judged else None,
        "p_theme": None if luck.theme is None else float(luck.theme),
        "firing": measured.firing(),
        "invalid": dict(invalid_by_reason),
        "problems": [fault._asdict() for fault in faults],
        "progress": {
            "status": newest.sweep.status,
            "valid": len(newest.valid),
            "jobs": conditions.jobs,
            "attempts": len(attempts),
        },
        "cost_usd": _total(attempts, "cost_usd"),
        "tokens": _total(attempts, "tokens"),
        "seconds": _total(attempts, "seconds"),
    }


def _tasks(evidence: Evidence) -> list[Json]:
    tasks = []
    for task, counts in evidence.counts.items():
        delta = None
        if counts.ran_in_both_arms:
            delta = float(counts.delta)
        row = {
            "task": task,
            "base": _arm(counts.base_passes, counts.base_runs),
            "cand": _arm(counts.cand_passes, counts.cand_runs),
            "delta": delta,
            "exposed": task in evidence.exposed,
            "theme": task in evidence.conditions.theme_tasks,
        }
        tasks.append(row)
    return tasks


def _arm(passes: int, runs: int) -> Json:
    rate = passes / runs if runs else None
    return {"passes": passes, "runs": runs, "rate": rate}


def _effect(evidence: Evidence) -> Json | None:
    """The mean delta of the exposed tasks, as a share, with its 90% interval."""
    judged = list(evidence.judged.values())
    if not judged:
        return None
    one_sided = 1 - float(ALPHA)
    two_sided = 2 * one_sided - 1
    gain = sum(counts.delta for counts in judged if counts.delta > 0)
    return {
        "delta": round(mean_delta(judged), 4),
        "low": round(lower_bound(judged, one_sided), 4),
        "high": round(upper_bound(judged, one_sided), 4),
        "confidence": round(two_sided, 2),
        "gain": float(gain),
        "net_runs": net_runs(evidence),
    }


def _total(rows: Sequence[Json], field: str) -> float | None:
    """The sum of a field over the rollouts, or None if there were rollouts and none reported it."""
    reported: list[float] = [row[field] for row in rows if row.get(field) is not None]
    if rows and not reported:
        return None
    return round(sum(reported), 6)
