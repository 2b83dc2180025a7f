"""The closing summary, for one screen."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from manyeyes.core.lookup import Json
from manyeyes.core.wording import columns, shorten, some_of
from manyeyes.report.wording import agreement, gaps, headline, marks, place_of, spending

TOP_FINDINGS = 7
TOP_NOTES = 5
_STYLES = {"clean": "bold green", "findings": "bold", "inconclusive": "bold red"}


class Line(NamedTuple):
    text: str
    style: str = ""
    private: bool = False  # it holds words of the material or of an answer, so it stays out of the log


def summary_lines(result: Json) -> Iterator[Line]:
    yield Line(headline(result), _STYLES[result["verdict"]])
    yield from (Line(f"  {gap}", private=True) for gap in islice(gaps(result), TOP_NOTES))
    yield from _answers(result) if result["kind"] == "ask" else _findings(result)
    yield from _problems(result["problems"])
    for reviewer in result["reviewers"]:
        if reviewer["answered_for"] and reviewer["ok"] and reviewer["part"][0] == 1:
            yield Line(f"Note: {reviewer['channel']} answered for {reviewer['answered_for']}")
        if reviewer["never_read"] and reviewer["answer"]:
            yield Line(f"Never read: {result['folder']}/{reviewer['answer']}")
    yield from (Line(f"Note: {note}") for note in result["notes"][:TOP_NOTES])
    if len(result["notes"]) > TOP_NOTES:
        yield Line(f"Note: {len(result['notes']) - TOP_NOTES} more in the report")
    if result["folder"] is None:  # merged from pasted answers
        return
    yield Line(f"Cost:   {spending(result)}")
    yield Line(f"Report: {result['folder']}/report.md (and report.html)")
    if result["reviews"]["valid"] < result["reviews"]["seated"] and result["problems"]:
        yield Line(f"Retry:  manyeyes resume {result['folder']}  (calls only those that gave no valid review)")


def _answers(result: Json) -> Iterator[Line]:
    for answer in result["prose"]:
        yield Line(f"\n{answer['channel']}", "bold", private=True)
        yield Line(answer["text"], private=True)
    yield Line("")


def _findings(result: Json) -> Iterator[Line]:
    findings, top = result["findings"], result["findings"][: TOP_FINDINGS if result["folder"] else None]
    rows = columns([(finding["severity"], finding["id"], shorten(finding["title"], 100)) for finding in top])
    indent = " " * (4 + max((len(finding["severity"]) for finding in top), default=0) + 8)
    for finding, row in zip(top, rows, strict=True):
        yield Line(row, private=True)
        facts = filter(None, [place_of(finding), agreement(finding, result), *marks(finding)])
        yield Line(indent + ", ".join(facts), "dim", private=True)
    if len(findings) > len(top):
        yield Line(f"  and {len(findings) - len(top)} more in the report")
    if links := Counter(link["status"] for link in result["links"]):
        yield Line("  Links: " + ", ".join(f"{number} {status}" for status, number in links.items()))
    for title, texts in (("Free prose", result["prose"]), ("Unasked points", result["unasked"])):
        if texts and result["folder"]:
            yield Line(
                f"  {title} from {some_of(list(dict.fromkeys(text['channel'] for text in texts)))}: see the report"
            )


def _problems(problems: list[Json]) -> Iterator[Line]:
    """Channels that failed alike share one entry."""
    alike: dict[tuple[str, str], list[Json]] = {}
    for problem in problems:
        if problem["code"] != "cancelled" or "stopped before" not in problem["detail"]:
            alike.setdefault((problem["code"], problem["detail"]), []).append(problem)
    for (code, detail), group in alike.items():
        who = some_of([problem["channel"] for problem in group if problem["channel"]])
        yield Line(f"{who}{': ' if who else ''}{code}: {detail}", "red")
        yield Line(f"  Cause: {group[0]['likely_cause']}")
        yield Line(f"  Fix:   {group[0]['suggested_fix']}")
