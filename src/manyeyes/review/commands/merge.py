"""`manyeyes merge`: the result of a round, from reviews that were written elsewhere."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from manyeyes.core.answer import MARKER
from manyeyes.core.problems import Problem
from manyeyes.core.result import (
    Finding,
    Remark,
    Result,
    ReviewCounts,
    Reviewer,
)
from manyeyes.documents.material import Material
from manyeyes.documents.text import read_text
from manyeyes.engine.weighing.content import judge
from manyeyes.findings.finding import Answer
from manyeyes.findings.listing import merged_findings
from manyeyes.findings.parse import parse_answer
from manyeyes.review.conclude import empty_result, material_summary, with_verdict
from manyeyes.review.prompts.instructions import load_instructions, user_text


class _Review(NamedTuple):
    path: Path
    answer: Answer
    problem: Problem | None
    counts: bool


def merge_files(paths: Sequence[Path], material: Material | None, *, gate: bool) -> Result:
    """With `gate`, free prose does not count, since --fail-on cannot weigh it."""
    instructions = load_instructions("general", "", MARKER, ask=False).text
    prompt = f"{instructions}\n\n{user_text(material.render() if material else '', '', MARKER, ask=False)}"
    reviews = [_read(path, name, prompt, gate=gate) for name, path in _channels(paths).items()]
    answers = [review.answer for review in reviews]
    findings = merged_findings([(answer, answer.channel) for answer in answers], material)
    result = replace(
        empty_result(None, "finished", [review.problem for review in reviews if review.problem]),
        reviews=_counts(reviews),
        findings=findings,
        unasked=tuple(Remark(channel=answer.channel, text=answer.unasked) for answer in answers if answer.unasked),
        prose=tuple(Remark(channel=answer.channel, text=answer.prose) for answer in answers if answer.prose),
        reviewers=tuple(_reviewer(review) for review in reviews),
        notes=tuple(_notes(reviews, findings, material)),
    )
    if material:
        result = replace(result, material=material_summary(material))
    return with_verdict(result, all_clear_from={answer.channel for answer in answers if answer.clean})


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


def _counts(reviews: Sequence[_Review]) -> ReviewCounts:
    """An all-clear needs every review that was given."""
    valid = sum(review.counts for review in reviews)
    nothing_found = all(review.answer.clean or review.problem for review in reviews)
    required = len(reviews) if nothing_found else min(2, len(reviews))
    return ReviewCounts(seated=len(reviews), valid=valid, vendors=valid, required=required)


def _reviewer(review: _Review) -> Reviewer:
    name = review.answer.channel
    return Reviewer(
        channel=name,
        seat=name,
        vendor=name,
        counts=review.counts,
        never_read=False,
        findings=None if review.problem else len(review.answer.findings),
        ok=not review.problem,
        problem=review.problem.code if review.problem else None,
        file=str(review.path),
    )


def _notes(reviews: Sequence[_Review], findings: Sequence[Finding], material: Material | None) -> Iterator[str]:
    for review in reviews:
        if not (review.counts or review.problem):
            yield f"{review.answer.channel}: its answer is free prose, which does not count under --fail-on"
    if material:
        yield from material.notes
    elif any(finding.quote for finding in findings):
        yield "No quote was checked; --against PATH checks them and computes their lines"
