"""The closing summary, for one screen."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from manyeyes.core.result import (
    Finding,
    ReportedProblem,
    Result,
)
from manyeyes.core.wording import columns, shorten, some_of
from manyeyes.report.wording import agreement, gaps, headline, marks, place_of, spending

FINDING_LINES = 14
TOP_NOTES = 5
_STYLES = {"clean": "bold green", "findings": "bold", "inconclusive": "bold red"}


class Line(NamedTuple):
    text: str
    style: str = ""
    private: bool = False  # it holds words of the material or of an answer, so it stays out of the log


def summary_lines(result: Result) -> Iterator[Line]:
    yield Line(headline(result), _STYLES[result.verdict])
    yield from (Line(f"  {gap}", private=True) for gap in islice(gaps(result), TOP_NOTES))
    yield from _answers(result) if result.kind == "ask" else _findings(result)
    yield from _problems(result.problems)
    for reviewer in result.reviewers:
        if reviewer.answered_for and reviewer.ok and reviewer.part_number == 1:
            yield Line(f"Note: {reviewer.channel} answered for {reviewer.answered_for}")
        if reviewer.never_read and reviewer.answer:
            yield Line(f"Never read: {result.folder}/{reviewer.answer}")
    yield from (Line(f"Note: {note}") for note in result.notes[:TOP_NOTES])
    if len(result.notes) > TOP_NOTES:
        yield Line(f"Note: {len(result.notes) - TOP_NOTES} more in the report")
    if result.folder is None:  # merged from pasted answers
        return
    yield Line(f"Cost:   {spending(result)}")
    yield Line(f"Report: {result.folder}/report.md (and report.html)")
    if result.reviews.valid < result.reviews.seated and result.problems:
        yield Line(f"Retry:  manyeyes resume {result.folder}  (calls only those that gave no valid review)")


def _answers(result: Result) -> Iterator[Line]:
    for answer in result.prose:
        yield Line(f"\n{answer.channel}", "bold", private=True)
        yield Line(answer.text, private=True)
    yield Line("")


def _findings(result: Result) -> Iterator[Line]:
    findings, room = result.findings, FINDING_LINES
    top = findings[: FINDING_LINES // 2 if result.folder else None]
    labels = columns([(finding.severity, finding.id) for finding in top])
    for shown, finding in enumerate(findings):
        entry = list(_entry(f"{labels[shown]}  ", finding, result)) if shown < len(top) else []
        if result.folder and (not entry or (room := room - len(entry)) < 0):
            yield Line(f"  and {len(findings) - shown} more in the report")
            break
        yield from entry
    if links := Counter(link.status for link in result.links):
        yield Line("  Links: " + ", ".join(f"{number} {status}" for status, number in links.items()))
    for title, texts in (("Free prose", result.prose), ("Unasked points", result.unasked)):
        if texts and result.folder:
            yield Line(f"  {title} from {some_of(list(dict.fromkeys(text.channel for text in texts)))}: see the report")


def _entry(label: str, finding: Finding, result: Result) -> Iterator[Line]:
    """On a narrow terminal, the title and the facts go on in their own column. Piped, each is one line."""
    width = max(30, shutil.get_terminal_size((10_000, 0)).columns - len(label))
    wrap, indent = textwrap.TextWrapper(width, break_long_words=False, break_on_hyphens=False).wrap, " " * len(label)
    for row, text in enumerate(wrap(shorten(finding.title, 100)) or [""]):
        yield Line((indent if row else label) + text, private=True)
    facts = filter(None, [place_of(finding), agreement(finding, result), *marks(finding)])
    yield from (Line(indent + text, "dim", private=True) for text in wrap(", ".join(facts)))


def _problems(problems: Sequence[ReportedProblem]) -> Iterator[Line]:
    """Channels that failed alike share one entry."""
    alike: dict[tuple[str, str], list[ReportedProblem]] = {}
    for problem in problems:
        if problem.code != "cancelled" or "stopped before" not in problem.detail:
            alike.setdefault((problem.code, problem.detail), []).append(problem)
    for (code, detail), group in alike.items():
        who = some_of([problem.channel for problem in group if problem.channel])
        yield Line(f"{who}{': ' if who else ''}{code}: {detail}", "red")
        yield Line(f"  Cause: {group[0].likely_cause}")
        yield Line(f"  Fix:   {group[0].suggested_fix}")
