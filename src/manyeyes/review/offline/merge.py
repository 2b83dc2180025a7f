"""`manyeyes merge`: the result of a round, from reviews that were written elsewhere."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.answer import MARKER
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.documents.material import Material
from manyeyes.documents.text import read_text
from manyeyes.engine.weighing.content import judge
from manyeyes.findings.finding import Answer
from manyeyes.findings.listing import merged_findings
from manyeyes.findings.parse import parse_answer
from manyeyes.review.briefing.prompt import load_instructions, user_text
from manyeyes.review.conclusion.result import empty_result, is_whole, material_json


class _Review(NamedTuple):
    path: Path
    answer: Answer
    problem: Problem | None
    counts: bool


def merge_files(paths: Sequence[Path], material: Material | None, *, gate: bool) -> Json:
    """With `gate`, free prose does not count, since --fail-on cannot weigh it."""
    instructions = load_instructions("general", "", MARKER, ask=False).text
    prompt = f"{instructions}\n\n{user_text(material.render() if material else '', '', MARKER, ask=False)}"
    reviews = [_read(path, name, prompt, gate=gate) for name, path in _channels(paths).items()]
    answers, valid = [review.answer for review in reviews], sum(review.counts for review in reviews)
    result: Json = empty_result(None, "finished", [review.problem for review in reviews if review.problem]) | {
        "reviews": {"seated": len(reviews), "valid": valid, "vendors": valid, "required": min(2, len(reviews))},
        "findings": merged_findings([(answer, answer.channel) for answer in answers], material),
        "unasked": [{"channel": answer.channel, "text": answer.unasked} for answer in answers if answer.unasked],
        "prose": [{"channel": answer.channel, "text": answer.prose} for answer in answers if answer.prose],
        "reviewers": [_reviewer(review) for review in reviews],
        "notes": [
            f"{review.answer.channel}: its answer is free prose, which does not count under --fail-on"
            for review in reviews
            if not (review.counts or review.problem)
        ],
    }
    if material:
        result["material"] = material_json(material)
        result["notes"] += material.notes
    elif any(finding["quote"] for finding in result["findings"]):
        result["notes"].append("No quote was checked; --against PATH checks them and computes their lines")
    if not (result["findings"] or result["prose"]):  # an all-clear needs every review that was given
        result["reviews"]["required"] = len(reviews)
    return result | {"verdict": _verdict(result, reviews)}


def _channels(paths: Sequence[Path]) -> dict[str, Path]:
    """A file that is given twice is still one opinion."""
    distinct: dict[Path, Path] = {}
    for path in paths:
        distinct.setdefault(path.resolve(), path)
    stems = {path.stem for path in distinct.values()}
    named: dict[str, Path] = {}
    for path in distinct.values():
        name, number = path.stem, 1
        while name in named or (number > 1 and name in stems):
            number += 1
            name = f"{path.stem}-{number}"
        named[name] = path
    return named


def _read(path: Path, name: str, prompt: str, *, gate: bool) -> _Review:
    text, fault = judge(read_text(path), prompt=prompt, marker=MARKER, review=True)
    if fault and fault.code != "truncated":  # a pasted review need not end with the marker
        fix = f"Put the reviewer's whole answer in {path}, or leave that file out."
        return _Review(path, Answer(name), Problem(fault.code, fault.detail, name, fix), counts=False)
    answer = parse_answer(text, name)
    if not (answer.findings or answer.clean or answer.prose):  # only UNASKED, which is no all-clear
        answer = Answer(name, prose=text.strip())
    return _Review(path, answer, None, counts=bool(answer.findings or answer.clean or not gate))


def _reviewer(review: _Review) -> Json:
    return {
        **dict.fromkeys(("channel", "seat", "vendor"), review.answer.channel),
        **dict.fromkeys(("answered_for", "model", "billing", "answer", "terminal_reason", "free_inround")),
        **dict.fromkeys(("started_at", "seconds", "attempts", "tool_calls", "cost_usd"), 0),
        "file": str(review.path),
        "part": [1, 1],
        "covers": "all",
        "counts": review.counts,
        "never_read": False,
        "ok": not review.problem,
        "problem": review.problem.code if review.problem else None,
        "findings": None if review.problem else len(review.answer.findings),
        "tokens": dict.fromkeys(("input", "output", "reasoning")),
        "warnings": [],
    }


def _verdict(result: Json, reviews: Sequence[_Review]) -> str:
    if not is_whole(result):
        return "inconclusive"
    return "clean" if all(review.answer.clean for review in reviews if not review.problem) else "findings"
