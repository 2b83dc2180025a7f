"""The hunt's report. Its first line names the stage that failed, with the fatal error."""

from collections.abc import Iterator

from manyeyes.core.lookup import Json
from manyeyes.core.wording import count, dollars, shorten, some_of
from manyeyes.report.shared.escape import cell, fenced, inline
from manyeyes.report.shared.wording import place_name

_FAILURES = {
    "setup": "the hunt could not go on",
    "discovery": "discovery failed",
    "preflight": "preflight failed",
    "diff": "a diff could not be read",
    "lanes": "lanes failed",
    "budget": "the budget ran out",
    "queue": "fixes could not be queued",
    "slack": "the Slack post did not land",
}


def headline(result: Json) -> str:
    status, stages = result["status"], {problem["stage"] for problem in result["problems"]}
    missed = (f"{pr['pr']}: {pr['reason']}" for pr in result["prs"] if pr["state"] in ("unreviewed", "left"))
    trouble = next(failures(result), "") or next(missed, "")
    if status == "failed":
        return f"Bug hunt FAILED, no sweep took place: {trouble}. {totals(result)}"
    if status == "partial":
        effect = "" if stages and stages <= {"slack", "queue"} else ", the count may be short"
        return f"Bug hunt PARTIAL{effect}: {trouble}. {totals(result)}"
    opening = {"clean": "clean", "no_prs": "nothing new to review", "findings": "findings"}[status]
    if trouble and (result["failed_lanes"] or stages - {"lanes"}):  # a lane whose fallback answered has not failed
        effect = ", the count may be short" if result["failed_lanes"] else ""
        return f"Bug hunt: {opening}. WARNING{effect}: {trouble}. {totals(result)}"
    return f"Bug hunt: {opening}. {totals(result)}"


def totals(result: Json) -> str:
    unknown = any(target["merged"] is None for target in result["targets"]) or not result["targets"]
    discovered = "an unknown number of PRs" if unknown else count(result["discovered"], "PR")
    parts = [f"{result['reviewed']} of {discovered} reviewed"]
    if not (unknown or result["discovered"]):
        merged = sum(target["merged"] for target in result["targets"])
        parts = [f"{merged} merged in the window" + (", all seen by an earlier hunt" if merged else "")]
    if result["skipped"]:
        parts.append(f"{result['skipped']} skipped")
    if result["left"]:
        parts.append(f"{result['left']} left for next time")
    if result["reviewed"] or result["findings"]:
        others = f" and {len(result['uncounted'])} not counted" if result["uncounted"] else ""
        parts.append(count(len(result["findings"]), "bug") + others)
    if prose := sum(len(pr["prose"]) for pr in result["prs"]):
        parts.append(f"{count(prose, 'answer')} in prose to read")
    if result["lanes"]:
        parts.append(f"{result['failed_lanes']}/{len(result['lanes'])} lanes failed")
    if result["queued"]:
        parts.append(f"{len(result['queued'])} queued for fixing")
    return ", ".join(parts) + "."


def failures(result: Json) -> Iterator[str]:
    for problem in result["problems"]:
        who = problem["channel"] or (
            problem["target"] if problem["stage"] == "discovery" else some_of(problem.get("prs", []), 2)
        )
        detail = shorten(problem["detail"], 400).rstrip(".")
        yield f"{_FAILURES[problem['stage']]} ({who + ', ' if who else ''}{problem['code']}): {detail}"


def render_report(result: Json) -> str:
    blocks = [f"# {inline(headline(result))}", f"Started {result['started_at']}. Cost: {dollars(result['cost_usd'])}."]
    fixes = (problem["suggested_fix"] for problem in result["problems"])
    sections = {
        "Problems": [
            f"- {inline(line)}\n  Fix: {inline(fix)}" for line, fix in zip(failures(result), fixes, strict=True)
        ],
        "Warnings": [f"- {inline(warning)}" for warning in result["warnings"]],
        "Findings": [_finding(finding) for finding in result["findings"]],
        "Not counted": list(_not_counted(result)),
        "Repositories": [_target(target) for target in result["targets"]],
        "Pull requests": list(_grid(result)),
        "Lanes": [_lane(lane) for lane in result["lanes"]],
    }
    blocks += [f"## {title}\n\n" + "\n".join(lines).rstrip() for title, lines in sections.items() if lines]
    return "\n\n".join(blocks) + "\n"


def _finding(finding: Json) -> str:
    agree = count(len(finding["vendors"]), "vendor") if finding["vendors"] else "found by the privacy gate"
    facts = [_link(finding), inline(place_of(finding)), agree, finding["id"] and f"`{finding['id']}`"]
    lines = [f"### [{finding['severity']}] {inline(finding['title'])}", "; ".join(filter(None, facts))]
    lines += [fenced(finding["quote"][:600])] if finding["quote"] else []
    lines += [f"{label}: {inline(finding[label.lower()])}" for label in ("Why", "Fix") if finding[label.lower()]]
    return "\n".join(lines) + "\n"


def _not_counted(result: Json) -> Iterator[str]:
    for each in result["uncounted"]:
        yield f"- {cell(each['pr'])}: [{each['severity']}] {inline(each['title'])} ({each['reason']})"
    for pr in result["prs"]:
        if pr["prose"]:
            yield f"- {cell(pr['pr'])}: free prose from {some_of(pr['prose'])}; see its round"


def _target(target: Json) -> str:
    found = f"FAILED ({target['error']}) to list what was" if target["error"] else target["merged"]
    return f"- {inline(target['target'])}: {found} merged since {target['since']}"


def _grid(result: Json) -> Iterator[str]:
    names = list(dict.fromkeys(name for row in result["grid"].values() for name in row))
    if result["prs"]:
        yield f"| {' | '.join(['PR', 'Title', 'Result', *names, 'Round'])} |\n|{' --- |' * (len(names) + 4)}"
    for pr in result["prs"]:
        state = pr["state"] + (f": {pr['reason']}" if pr["reason"] else "")
        cells = [result["grid"][pr["pr"]].get(name, "not_run") for name in names]
        folder = (pr["round"] or "").replace("\\", "/").rpartition("/")[2]
        yield f"| {' | '.join([_link(pr), cell(shorten(pr['title'], 70)), cell(state), *cells, folder])} |"


def _lane(lane: Json) -> str:
    idle = "ok" if lane["answered_as"] else "ready, gave no review"
    state = f"FAILED on {count(lane['failed_prs'], 'PR')}" if lane["failed_prs"] else idle
    state = state if lane["preflight"] == "ok" else f"FAILED its preflight ({lane['preflight']})"
    facts = [", ".join(lane["answered_as"]) or lane["model"], lane["vendor"], lane["binary"], lane["version"]]
    return f"- {lane['channel']}: {state}; {inline(', '.join(dict.fromkeys(filter(None, facts))))}"


def place_of(finding: Json) -> str:
    return place_name(finding["path"], finding["line"], finding["place"])


def safe_url(url: str | None) -> str:
    plain = url and url.startswith(("https://", "http://")) and not set(url) & set(" \n<>|()")
    return url if url and plain else ""


def _link(entry: Json) -> str:
    return f"[{cell(entry['pr'])}]({url})" if (url := safe_url(entry["url"])) else cell(entry["pr"])
