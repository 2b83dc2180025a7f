"""result.json, from which every report is made."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from manyeyes.core.answer import SEVERITIES
from manyeyes.core.lookup import Json
from manyeyes.core.outcome import total_cost
from manyeyes.core.problems import Exit, Problem
from manyeyes.documents.material import Material
from manyeyes.findings.listing import merged_findings
from manyeyes.findings.locate import Locator
from manyeyes.review.briefing.brief import Brief
from manyeyes.review.conclusion.tally import Entry, Tally

SCHEMA = 1
WEAK_PANEL = (
    "One small local model is a weak panel: it misses most bugs and reports some that are not there. For a real one, "
    "set an OpenRouter key (`manyeyes channels set-key openrouter`) or install an agent CLI such as codex or claude."
)


def empty_result(folder: Path | None, state: str, problems: Sequence[Problem] = ()) -> Json:
    """For a run in which nothing was reviewed."""
    return {
        "schema": SCHEMA,
        "verdict": "inconclusive",
        "state": state,
        "kind": "review",
        "folder": folder and str(folder),
        "reviews": {"seated": 0, "valid": 0, "vendors": 0, "required": 1},
        "cost_usd": 0,
        "material": {"name": "", "files": [], "left_out": []},
        **{name: [] for name in ("findings", "dismissed", "gone", "unasked", "prose", "links", "reviewers", "notes")},
        "problems": [problem.as_json() for problem in problems],
    }


def build_result(
    tally: Tally, brief: Brief, locator: Locator, folder: Path, state: str, problems: Sequence[Problem]
) -> Json:
    """With no verdict yet: the round has still to set the findings against its memory."""
    material, valid, entries = brief.material, tally.valid_seats(), tally.latest()
    answers = [(entry, entry.answer) for entry in entries if entry.answer]
    return empty_result(folder, state, problems) | {
        "kind": "ask" if tally.options.ask else "review",
        "reviews": {
            "seated": tally.seated,
            "valid": len(valid),
            "vendors": len({parts[0].outcome.channel.vendor for parts in valid.values()}),
            "required": tally.required,
        },
        "cost_usd": total_cost([entry.outcome.cost_usd for entry in tally.entries]),
        "material": material_json(material),
        "findings": merged_findings(
            [(answer, entry.outcome.channel.vendor) for entry, answer in answers], material, locator
        ),
        "unasked": [{"channel": answer.channel, "text": answer.unasked} for _, answer in answers if answer.unasked],
        "prose": [
            {"channel": answer.channel, "text": answer.prose}
            for entry, answer in answers
            if entry.outcome.ok and not answer.clean and (answer.prose or not answer.findings)
        ],
        "reviewers": [_reviewer(entry) for entry in entries],
        "notes": [*_notes(tally), *brief.notes()],
    }


def material_json(material: Material) -> Json:
    return {
        "name": material.name,
        "files": [piece.path for piece in material.pieces],
        "left_out": [entry._asdict() for entry in material.left_out],
    }


def is_whole(result: Json) -> bool:
    """Enough valid reviews of all the material."""
    unread = any(entry["unread"] for entry in result["material"]["left_out"])
    return result["state"] == "finished" and result["reviews"]["valid"] >= result["reviews"]["required"] and not unread


def verdict(result: Json, tally: Tally) -> str:
    if not is_whole(result):
        return "inconclusive"
    if result["findings"] or result["prose"]:
        return "findings"
    return "inconclusive" if tally.only_embedded() else "clean"


def exit_code(result: Json, fail_on: str | None) -> Exit:
    if result["state"] == "interrupted":
        return Exit.INTERRUPTED
    if result["verdict"] == "inconclusive":
        return Exit.INCONCLUSIVE
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on else ()
    # One reviewer's "critical" is not outvoted at a gate.
    ratings = {rating for finding in result["findings"] for rating in finding["severities"]}
    return Exit.FAILED if ratings.intersection(failing) else Exit.DONE


def answer_path(label: str) -> str:
    return f"answers/{label}.md"


def _reviewer(entry: Entry) -> Json:
    lane, outcome, channel = entry.lane, entry.outcome, entry.outcome.channel
    stood_in_for = lane.seat.instead_of.channel.name if lane.seat.instead_of else None
    return {
        "channel": channel.name,
        "seat": lane.name,
        "answered_for": lane.name if lane.name != channel.name else stood_in_for,
        "part": list(lane.task.part),
        "covers": lane.task.covers or "all",
        "vendor": channel.vendor,
        "billing": channel.billing,
        "counts": entry.valid,
        "never_read": channel.never_read,
        "findings": len(entry.answer.findings) if entry.answer else None,
        "answer": answer_path(lane.label(channel.name)) if outcome.text else None,
        "started_at": round(outcome.started_at, 2),
        **outcome.as_json(),
        "model": outcome.model or channel.model_label,
    }


def _notes(tally: Tally) -> Iterator[str]:
    if tally.only_embedded():
        yield WEAK_PANEL
    for entry in tally.latest():
        name = entry.outcome.channel.name
        if entry.outcome.ok and entry.answer and not entry.valid:
            yield f"{name}: its answer is free prose, which does not count under --fail-on"
        yield from (f"{name}: {warning}" for warning in entry.outcome.warnings)
