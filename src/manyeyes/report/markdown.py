"""report.md, compact enough for an assistant to read whole."""

from collections.abc import Iterable, Iterator

from manyeyes.core.lookup import Json
from manyeyes.core.wording import dollars, duration
from manyeyes.report.escape import cell, fenced, inline, quoted
from manyeyes.report.wording import gaps, headline, reviewer_name, spending, standing


def render_markdown(result: Json) -> str:
    blocks = [f"# {headline(result)}"]
    if result["material"]["name"]:
        blocks.append(f"Material: {inline(result['material']['name'])}. Cost: {spending(result)}.")
    sections = {
        "Not covered": _list(gaps(result, 30)),
        "Problems": _problems(result),
        "Notes": _list(result["notes"]),
        "Findings": _findings(result),
        "Answers" if result["kind"] == "ask" else "In free prose": _texts(result["prose"]),
        "Unasked": _texts(result["unasked"]),
        "Reviewers": _reviewers(result),
    }
    for title, content in sections.items():
        if section := list(content):
            blocks += [f"## {title}", *section]
    return "\n\n".join(blocks) + "\n"


def _list(items: Iterable[str]) -> Iterator[str]:
    if lines := [f"- {inline(item)}" for item in items]:
        yield "\n".join(lines)


def _problems(result: Json) -> Iterator[str]:
    for problem in result["problems"]:
        who = f"{problem['channel']}: " if problem["channel"] else ""
        cause, fix = problem["likely_cause"], inline(problem["suggested_fix"])
        yield f"- **{who}{problem['code']}**: {inline(problem['detail'])}\n  Cause: {cause}\n  Fix: {fix}"


def _findings(result: Json) -> Iterator[str]:
    for finding in result["findings"]:
        yield f"### [{finding['severity']}] {inline(finding['title'])}"
        yield f"{inline(finding['where']) or 'No place given'}. From {finding['sources'][0]['channel']}."
        if finding["quote"]:
            yield fenced(finding["quote"])
        yield from (f"{label}: {inline(finding[label.lower()])}" for label in ("Why", "Fix") if finding[label.lower()])


def _texts(texts: list[Json]) -> Iterator[str]:
    for text in texts:
        yield f"**{text['channel']}**\n{quoted(text['text'])}"


def _reviewers(result: Json) -> Iterator[str]:
    rows = [
        [
            reviewer_name(reviewer),
            cell(reviewer["model"]),
            standing(reviewer),
            duration(reviewer["seconds"]),
            dollars(reviewer["cost_usd"]),
            f"`{result['folder']}/{reviewer['answer']}`" if reviewer["answer"] else "",
        ]
        for reviewer in result["reviewers"]
    ]
    if rows:
        head = ["Channel", "Model", "Result", "Time", "Cost", "Answer"]
        yield "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
