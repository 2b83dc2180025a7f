"""From results to a verdict. Pure: no file, clock or model has a say.

After a recheck, `tasks`, `effect`, `p` and `firing` stay the confirm's and `rechecked` holds the recheck's tasks.
`progress`, `invalid`, `cost_usd`, `tokens` and `seconds` are always those of the newest sweep alone.
"""

from collections import Counter
from collections.abc import Sequence

from manyeyes.core.lookup import Json
from manyeyes.core.problems import bad_input, nearest
from manyeyes.trials.results import Sweep
from manyeyes.trials.scoring import advice, gates
from manyeyes.trials.scoring.evidence import Evidence
from manyeyes.trials.scoring.exact import lower_bound, mean_delta, upper_bound
from manyeyes.trials.scoring.gates import Ruling

_FACTS = ("candidate", "kind", "phase", "mode", "replaces", "channel", "model", "k", "hashes")


def score_sweeps(sweeps: Sequence[Sweep], candidate: str | None = None) -> Json:
    """`sweeps` are oldest first. Raises StopError if none is of that candidate."""
    own = [sweep for sweep in sweeps if candidate in (None, sweep.start["candidate"])]
    if not own:
        close = nearest(candidate or "", {sweep.start["candidate"] for sweep in sweeps})
        detail = f"there is no sweep of '{candidate}' to score. {close}" if candidate else "there is no sweep to score"
        raise bad_input(detail.strip(), "Run `manyeyes trial sweep`.")
    newest = Evidence(own[-1])
    same = [sweep for sweep in own if _change(sweep) == _change(own[-1])]
    if newest.facts["phase"] != "recheck":
        document = _document(gates.rule_on(newest), newest, newest)
        if document["verdict"] in ("KEEP", "ACCEPT") and (tries := _confirms_judged(same)) > 1:
            document["notes"].append(f"This change has had {tries} confirms, and each gave luck another chance.")
        return document
    if (at := _last_confirm(same)) is None:
        reason = "No earlier confirm tested this candidate with this harness."
        return _document(Ruling("RERUN", [reason], ["trust"]), newest, newest)
    confirm = Evidence(same[at])
    ruling, deciding = gates.rule_on(confirm), None
    asked = ruling.recheck_tasks
    # The first recheck that can be scored decides: trying until it passes would prove nothing.
    for recheck in (Evidence(sweep) for sweep in same[at:] if asked and sweep.start["phase"] == "recheck"):
        ruling, deciding = gates.rule_on_recheck(confirm, recheck, asked), recheck
        if ruling.verdict != "RERUN":
            break
    if not deciding or deciding.sweep is not newest.sweep:
        ruling = ruling._replace(reasons=[*ruling.reasons, "The last recheck was not asked for, and changes nothing."])
    return _document(ruling, confirm, newest) | {"rechecked": _tasks(deciding) if deciding else []}


def tasks_to_recheck(sweeps: Sequence[Sweep]) -> list[str]:
    """What the latest confirm among them asks for."""
    at = _last_confirm(sweeps)
    return [] if at is None else list(gates.rule_on(Evidence(sweeps[at])).recheck_tasks)


def _last_confirm(sweeps: Sequence[Sweep]) -> int | None:
    return max((at for at, sweep in enumerate(sweeps) if sweep.start["phase"] == "confirm"), default=None)


def _confirms_judged(sweeps: Sequence[Sweep]) -> int:
    return sum(sweep.start["phase"] == "confirm" and not any(Evidence(sweep).doubts()) for sweep in sweeps)


def _change(sweep: Sweep) -> list[str]:
    return [sweep.start["candidate"], *(sweep.start["hashes"][name] for name in ("base", "cand", "candidate"))]


def _document(ruling: Ruling, measured: Evidence, newest: Evidence) -> Json:
    facts, sweep = newest.facts, newest.sweep
    settle = advice.rollouts_to_settle(measured) if ruling.verdict == "INCONCLUSIVE" else None
    rerun, (p, p_theme) = ruling.verdict == "RERUN", gates.chances(measured)
    spent = [*sweep.rows, *sweep.set_aside]
    return {
        "schema": 1,
        "verdict": ruling.verdict,
        "reasons": [*(advice.fault_reasons(newest) if rerun else ()), *ruling.reasons],
        "next": advice.next_step(ruling, newest if rerun else measured, settle),
        "notes": list(advice.notes(measured)),
        "failed_gates": list(ruling.failed_gates),
        "thresholds": facts["thresholds"] | {"alpha": float(gates.ALPHA), "loss_confidence": gates.LOSS_CONFIDENCE},
        **{name: facts[name] for name in _FACTS},
        "files": list(dict.fromkeys(str(path) for path in (*measured.sweep.files, *sweep.files))),
        "recheck_tasks": list(ruling.recheck_tasks),
        "rollouts_to_settle": settle,
        "tasks": _tasks(measured),
        "rechecked": [],
        "effect": _effect(measured),
        "p": float(p) if measured.judged else None,
        "p_theme": None if p_theme is None else float(p_theme),
        "firing": measured.firing(),
        "invalid": dict(Counter(row["reason"] for row in newest.invalid)),
        "problems": advice.faults(newest),
        "progress": {"status": sweep.status, "valid": len(newest.valid), "jobs": facts["jobs"], "attempts": len(spent)},
        "cost_usd": _total(spent, "cost_usd"),
        "tokens": _total(spent, "tokens"),
        "seconds": _total(spent, "seconds"),
    }


def _total(rows: list[Json], name: str) -> float | None:
    """None if no rollout told."""
    known = [row[name] for row in rows if row.get(name) is not None]
    return round(sum(known), 6) if known or not rows else None


def _tasks(evidence: Evidence) -> list[Json]:
    def arm(passes: int, runs: int) -> Json:
        return {"passes": passes, "runs": runs, "rate": passes / runs if runs else None}

    return [
        {
            "task": task,
            "base": arm(tally.base, tally.base_runs),
            "cand": arm(tally.cand, tally.cand_runs),
            "delta": float(tally.delta) if tally.base_runs and tally.cand_runs else None,
            "exposed": task in evidence.exposed,
            "theme": task in evidence.facts["theme_tasks"],
        }
        for task, tally in evidence.tallies.items()
    ]


def _effect(evidence: Evidence) -> Json | None:
    """The mean delta of the exposed tasks, as a share, with its 90% interval."""
    if not (tallies := list(evidence.judged.values())):
        return None
    one_sided = 1 - float(gates.ALPHA)
    return {
        "delta": round(mean_delta(tallies), 4),
        "low": round(lower_bound(tallies, one_sided), 4),
        "high": round(upper_bound(tallies, one_sided), 4),
        "confidence": round(2 * one_sided - 1, 2),
        "gain": float(sum(tally.delta for tally in tallies if tally.delta > 0)),
        "net_runs": gates.net_runs(evidence),
    }
