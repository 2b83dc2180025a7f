"""A score in one screen, for someone who knows no statistics."""

from collections.abc import Iterator

from manyeyes.core.lookup import Json
from manyeyes.core.wording import columns, count, dollars, duration
from manyeyes.trials.results import CHANGES

MOST_ROWS = 14
_MEANINGS = {
    "RERUN": "these results cannot be judged; they say nothing against the change",
    "CONFIRM": "worth a full test",
    "KILL": "it has not earned its place",
    "KEEP": "it helps",
    "RECHECK": "a task got worse, perhaps by luck",
    "INCONCLUSIVE": "too few rollouts to tell",
    "REJECT": "the agent does worse after the change",
    "UNMEASURED": "the tasks do not test it",
    "ACCEPT": "the change is safe to make",
}


def explain(score: Json) -> Iterator[tuple[str, str]]:
    """Lines, each with its style."""
    change = CHANGES[score["mode"]]
    replaced = f" for {', '.join(score['replaces'])}" if score["mode"] == "swap" else ""
    agent = f"{score['channel']} {score['model'] or ''}".strip()
    yield f"{score['phase'].capitalize()} of {change} {score['candidate']}{replaced} ({agent})", "bold"
    for line in (*_table(score), "", *_figures(score), ""):
        yield line, ""
    yield f"{score['verdict']}: {_MEANINGS[score['verdict']]}", "bold"
    for line in (*score["reasons"], *(f"Note: {note}" for note in score["notes"])):
        yield f"  {line}", ""
    yield f"Next: {score['next']}", "bold"


def _table(score: Json) -> list[str]:
    again = {task["task"]: task for task in score["rechecked"]}
    by_interest = sorted(score["tasks"], key=lambda task: (task["task"] not in again, -abs(task["delta"] or 0)))
    rows = [("TASK", "PASSED BEFORE", "WITH THE CHANGE", "")]
    for task in (task for task in score["tasks"] if task in by_interest[:MOST_ROWS]):
        remarks = [_direction(task), "theme" * task["theme"]]
        if recheck := again.get(task["task"]):
            remarks.append(f"recheck: {_passed(recheck['base'])} before, {_passed(recheck['cand'])} with it")
        rows.append((task["task"], _passed(task["base"]), _passed(task["cand"]), ", ".join(filter(None, remarks))))
    hidden = len(by_interest[MOST_ROWS:])
    return columns(rows) + [f"  and {hidden} more that moved no further; --json lists them"] * bool(hidden)


def _passed(arm: Json) -> str:
    return f"{arm['passes']}/{arm['runs']}" if arm["runs"] else "-"


def _direction(task: Json) -> str:
    if task["delta"] is None:
        return ""
    return "not exposed" if not task["exposed"] else "better" if task["delta"] > 0 else "worse" * (task["delta"] < 0)


def _figures(score: Json) -> list[str]:
    rows, progress = [], score["progress"]
    if effect := score["effect"]:
        delta, low, high = (f"{round(effect[name] * 100):+}" for name in ("delta", "low", "high"))
        so_far = " so far" * (progress["status"] != "done")
        interval = f"the true figure is probably between {low} and {high} ({effect['confidence']:.0%} interval)"
        rows.append(("Effect", f"{delta} passes in 100 attempts{so_far}; {interval}"))
    subjects = {"base": ", ".join(score["replaces"]), "cand": score["candidate"] * (score["mode"] != "remove")}
    for arm, name in subjects.items():
        if name and score["firing"]["known"] and (seen := score["firing"][arm])["rollouts"]:
            rows.append(("Used", f"{name} in {seen['fired']} of {count(seen['rollouts'], 'rollout')}"))
    invalid = ", ".join(f"{number} {reason}" for reason, number in score["invalid"].items())
    rows.append(("Rollouts", f"{progress['valid']} of {progress['jobs']}" + f"; invalid: {invalid}" * bool(invalid)))
    tokens = f", {score['tokens']:,} tokens" if score["tokens"] else ""
    rows.append(("Cost", f"{dollars(score['cost_usd'])}{tokens}, {duration(score['seconds'] or 0)} of agent time"))
    return columns(rows)
