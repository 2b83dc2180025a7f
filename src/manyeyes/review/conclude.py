"""Builds a round's result, and gives every result its verdict and its exit code."""

from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from manyeyes.core.answer import SEVERITIES
from manyeyes.core.outcome import total_cost
from manyeyes.core.problems import Exit, Problem
from manyeyes.core.result import (
    SCHEMA,
    LeftOutFile,
    MaterialSummary,
    Remark,
    ReportedProblem,
    Result,
    ReviewCounts,
    Reviewer,
    RoundState,
    TokenCounts,
)
from manyeyes.documents.material import Material
from manyeyes.findings.listing import merged_findings
from manyeyes.findings.locate import Locator
from manyeyes.review.prompts.builder import PromptBuilder
from manyeyes.review.tally import ReadOutcome, Tally

WEAK_PANEL = (
    "One small local model is a weak panel: it misses most bugs and reports some that are not there. For a real one, "
    "set an OpenRouter key (`manyeyes channels set-key openrouter`) or install an agent CLI such as codex or claude."
)


def empty_result(folder: Path | None, state: RoundState, problems: Sequence[Problem] = ()) -> Result:
    """For a run in which nothing was reviewed. Every result starts as one, and so starts inconclusive."""
    return Result(
        schema=SCHEMA,
        verdict="inconclusive",
        state=state,
        kind="review",
        folder=str(folder) if folder else None,
        reviews=ReviewCounts(seated=0, valid=0, vendors=0, required=1),
        cost_usd=0,
        material=MaterialSummary(name="", files=(), left_out=()),
        findings=(),
        dismissed=(),
        gone=(),
        unasked=(),
        prose=(),
        links=(),
        reviewers=(),
        notes=(),
        problems=tuple(ReportedProblem.of(problem) for problem in problems),
    )


def build_result(
    tally: Tally, brief: PromptBuilder, locator: Locator, folder: Path, state: RoundState, problems: Sequence[Problem]
) -> Result:
    """With no verdict yet: the round has still to set the findings against its memory."""
    material, valid, entries = brief.material, tally.valid_seats(), tally.latest()
    answers = [(entry, entry.answer) for entry in entries if entry.answer]
    vendors = {parts[0].outcome.channel.vendor for parts in valid.values()}
    return replace(
        empty_result(folder, state, problems),
        kind="ask" if tally.options.ask else "review",
        reviews=ReviewCounts(seated=tally.seated, valid=len(valid), vendors=len(vendors), required=tally.required),
        cost_usd=total_cost([entry.outcome.cost_usd for entry in tally.entries]),
        material=material_summary(material),
        findings=merged_findings(
            [(answer, entry.outcome.channel.vendor) for entry, answer in answers], material, locator
        ),
        unasked=tuple(Remark(channel=answer.channel, text=answer.unasked) for _, answer in answers if answer.unasked),
        prose=tuple(
            Remark(channel=answer.channel, text=answer.prose)
            for entry, answer in answers
            if entry.outcome.ok and not answer.clean and (answer.prose or not answer.findings)
        ),
        reviewers=tuple(_reviewer(entry) for entry in entries),
        notes=(*_notes(tally), *brief.notes()),
    )


def material_summary(material: Material) -> MaterialSummary:
    left_out = (LeftOutFile(path=file.path, reason=file.reason, unread=file.unread) for file in material.left_out)
    return MaterialSummary(
        name=material.name, files=tuple(piece.path for piece in material.pieces), left_out=tuple(left_out)
    )


def with_verdict(result: Result, *, weak_panel: bool = False, all_clear_from: Container[str] = ()) -> Result:
    """The one place where a verdict is decided.

    A weak panel can find a problem but cannot vouch that there is none. Prose counts as something found, unless it
    comes from a channel in `all_clear_from`, which only added a remark to its all-clear.
    """
    if not result.is_whole:
        return replace(result, verdict="inconclusive")
    prose_to_read = any(remark.channel not in all_clear_from for remark in result.prose)
    if result.findings or prose_to_read:
        return replace(result, verdict="findings")
    if weak_panel:
        return replace(result, verdict="inconclusive")
    return replace(result, verdict="clean")


def exit_code(result: Result, fail_on: str | None) -> Exit:
    if result.state == "interrupted":
        return Exit.INTERRUPTED
    if result.verdict == "inconclusive":
        return Exit.INCONCLUSIVE
    failing = SEVERITIES[: SEVERITIES.index(fail_on) + 1] if fail_on else ()
    # One reviewer's "critical" is not outvoted at a gate.
    ratings = {rating for finding in result.findings for rating in finding.severities}
    return Exit.FAILED if ratings.intersection(failing) else Exit.DONE


def answer_path(label: str) -> str:
    return f"answers/{label}.md"


def _reviewer(entry: ReadOutcome) -> Reviewer:
    lane, outcome, channel = entry.lane, entry.outcome, entry.outcome.channel
    stood_in_for = lane.seat.instead_of.channel.name if lane.seat.instead_of else None
    return Reviewer(
        channel=channel.name,
        seat=lane.name,
        answered_for=lane.name if lane.name != channel.name else stood_in_for,
        part=lane.task.part,
        covers=lane.task.covers or "all",
        vendor=channel.vendor,
        billing=channel.billing,
        counts=entry.valid,
        never_read=channel.never_read,
        findings=len(entry.answer.findings) if entry.answer else None,
        answer=answer_path(lane.label(channel.name)) if outcome.text else None,
        started_at=round(outcome.started_at, 2),
        ok=outcome.ok,
        problem=outcome.problem.code if outcome.problem else None,
        seconds=round(outcome.seconds, 2),
        attempts=outcome.attempts,
        tokens=TokenCounts(
            input=outcome.input_tokens, output=outcome.output_tokens, reasoning=outcome.reasoning_tokens
        ),
        cost_usd=outcome.cost_usd,
        tool_calls=len(outcome.tool_calls),
        model=outcome.model or channel.model_label,
        terminal_reason=outcome.terminal_reason or None,
        free_inround=outcome.free_inround or None,
        warnings=outcome.warnings,
    )


def _notes(tally: Tally) -> Iterator[str]:
    if tally.only_embedded():
        yield WEAK_PANEL
    for entry in tally.latest():
        name = entry.outcome.channel.name
        if entry.outcome.ok and entry.answer and not entry.valid:
            yield f"{name}: its answer is free prose, which does not count under --fail-on"
        yield from (f"{name}: {warning}" for warning in entry.outcome.warnings)
