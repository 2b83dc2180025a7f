"""What became of one pull: a row of the hunt's result."""

from collections.abc import Sequence

import msgspec

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.core.result import Finding, LeftOutFile, Result, Reviewer
from manyeyes.core.stamps import iso
from manyeyes.core.wording import count, some_of
from manyeyes.documents.material import LeftOut, Material
from manyeyes.hunt.discovery import MergedPull, Target
from manyeyes.review.prompts.builder import PromptBuilder

_KEPT = ("id", "severity", "title", "path", "line", "place", "quote", "quote_status", "why", "fix", "vendors")
_WHY_UNCOUNTED = {"not_found": "its quote is not in the diff", "none": "it quotes nothing"}


def left(target: Target, pull: MergedPull, reason: str) -> Json:
    """Left for the next hunt."""
    return {
        "pr": pull.label(target),
        "target": target.name,
        "id": pull.id,
        "title": pull.title,
        "url": pull.url or None,
        "merged_at": iso(pull.merged_at),
        "state": "left",
        "done": False,
        "reason": reason,
        "round": None,
        "lanes": {},
        "models": {},
        **{name: [] for name in ("findings", "uncounted", "prose", "problems")},
    }


def stopped(target: Target, pull: MergedPull, problem: Problem) -> Json:
    """Before any lane started."""
    state = "left" if problem.code == "over_budget" else "unreviewed"
    return left(target, pull, problem.code) | {"state": state, "problems": [problem.as_json()]}


def skipped(target: Target, pull: MergedPull, material: Material) -> Json:
    reasons = some_of([f"{entry.path} ({entry.reason})" for entry in material.left_out]) or "the diff is empty"
    unread = _unread(material.left_out)
    state = "unreviewed" if unread else "skipped"
    return left(target, pull, f"nothing to review: {reasons}") | {"state": state, "done": True, "problems": unread}


def reviewed(target: Target, pull: MergedPull, result: Result, secrets: list[Json]) -> Json:
    reviews, unread = result.reviews, _unread(result.material.left_out)
    models = {each.seat: each.model for each in result.reviewers if each.ok}
    findings = [_finding_row(finding, result.reviewers) for finding in result.findings]
    enough = result.has_enough_reviews
    if not enough:
        reason = f"{reviews.valid} of {reviews.required} needed reviews"
    elif unread:
        reason = unread[0]["detail"]
    else:
        weak = result.verdict == "inconclusive" and result.state == "finished"
        reason = "one small model cannot vouch for it" if weak else ""
    return left(target, pull, reason) | {
        "state": "unreviewed" if reason else "reviewed",
        "done": enough,  # another hunt could not read what this one could not
        "round": result.folder,
        "lanes": _cells(result.reviewers),
        "models": models,
        "findings": secrets + [each for each in findings if each["quote_status"] not in _WHY_UNCOUNTED],
        "uncounted": [each | {"reason": why} for each in findings if (why := _WHY_UNCOUNTED.get(each["quote_status"]))],
        "prose": [each.channel for each in result.prose if not _has_findings(each.channel, result)],
        "problems": [*unread, *msgspec.to_builtins(result.problems)],
    }


def secrets(brief: PromptBuilder) -> list[Json]:
    """Each one that the gate masked is a finding."""
    return [
        dict.fromkeys(_KEPT, "")
        | {
            "severity": "high",
            "title": f"A secret ({seen.kind}) is in the repository's history",
            "path": piece.path,
            "line": piece.place_at(seen.line).line,
            "quote_status": "verified",
            "fix": "Rotate it. It was masked, and sent to nobody.",
            "vendors": [],
        }
        for piece, seen in brief.masked_secrets
    ]


def outcome(row: Json) -> str:
    if row["state"] != "reviewed":
        return f"{'NOT REVIEWED' if row['state'] == 'unreviewed' else row['state']} ({row['reason']})"
    others = len(row["uncounted"]) + len(row["prose"])
    return count(len(row["findings"]), "finding") + (f", {others} more not counted" if others else "")


def _finding_row(finding: Finding, reviewers: Sequence[Reviewer]) -> Json:
    return {name: getattr(finding, name) for name in _KEPT} | {"vendors": _opinions(finding.vendors, reviewers)}


def _unread(left_out: Sequence[LeftOut | LeftOutFile]) -> list[Json]:
    files = [f"{entry.path} ({entry.reason})" for entry in left_out if entry.unread]
    fix = "Review those files by hand or with `manyeyes review`; no later hunt can read them either."
    return [Problem("bad_input", f"unread: {some_of(files)}", fix=fix).as_json()] if files else []


def _opinions(vendors: Sequence[str], reviewers: Sequence[Reviewer]) -> list[str]:
    """Lanes that ran one model are one opinion, whatever vendor they claim."""
    models = {each.vendor: each.model for each in reviewers if each.ok}
    return sorted({models.get(vendor) or vendor: vendor for vendor in vendors}.values())


def _cells(reviewers: Sequence[Reviewer]) -> dict[str, str]:
    """By seat: "ok" once every part has a valid answer, else the problem that is in the way."""
    parts: dict[str, dict[int, str]] = {}
    for each in sorted(reviewers, key=lambda each: each.ok):
        parts.setdefault(each.seat, {})[each.part_number] = each.problem or "ok"
    return {seat: next((code for code in codes.values() if code != "ok"), "ok") for seat, codes in parts.items()}


def _has_findings(channel: str, result: Result) -> bool:
    return any(each.channel == channel and each.findings for each in result.reviewers)
