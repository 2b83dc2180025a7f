"""A score in one screen, for someone who knows no statistics."""

from collections.abc import Iterator

from manyeyes.core.wording import columns, count, dollars, duration
from manyeyes.trials.records import CHANGES
from manyeyes.trials.scoring.document import ArmScore, Effect, Score, TaskScore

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


def explain(score: Score, *, with_next_step: bool = True) -> Iterator[tuple[str, str]]:
    """The lines to print, each with its style."""
    yield _title(score), "bold"
    for line in _task_table(score):
        yield line, ""
    yield "", ""
    for line in _figures(score):
        yield line, ""
    yield "", ""

    verdict = score.verdict
    yield f"{verdict}: {_MEANINGS[verdict]}", "bold"
    for reason in score.reasons:
        yield f"  {reason}", ""
    for note in score.notes:
        yield f"  Note: {note}", ""
    if with_next_step:
        yield f"Next: {score.next}", "bold"


def _title(score: Score) -> str:
    phase = score.phase.capitalize()
    mode = score.mode
    change = f"{CHANGES[mode]} {score.candidate}"
    if mode == "swap":
        change += " for " + ", ".join(score.replaces)
    agent = f"{score.channel} {score.model}".strip()
    return f"{phase} of {change} ({agent})"


def _task_table(score: Score) -> list[str]:
    """If there are too many tasks, it shows those that were rechecked, and then those that moved most."""
    rechecks = {task.task: task for task in score.rechecked}

    def interest(task: TaskScore) -> tuple[bool, float]:
        was_rechecked = task.task in rechecks
        movement = abs(task.delta or 0)
        return was_rechecked, movement

    by_interest = sorted(score.tasks, key=interest, reverse=True)
    shown = by_interest[:MOST_ROWS]
    hidden = by_interest[MOST_ROWS:]

    rows = [("TASK", "PASSED BEFORE", "WITH THE CHANGE", "")]
    for task in score.tasks:
        if task in shown:
            task_id = task.task
            remarks = ", ".join(_remarks(task, rechecks.get(task_id)))
            rows.append((task_id, _passed(task.base), _passed(task.cand), remarks))
    lines = columns(rows)
    if hidden:
        lines.append(f"  and {len(hidden)} more that moved no further; --json lists them")
    return lines


def _remarks(task: TaskScore, recheck: TaskScore | None) -> Iterator[str]:
    delta = task.delta
    if delta is not None:
        if not task.exposed:
            yield "not exposed"
        elif delta > 0:
            yield "better"
        elif delta < 0:
            yield "worse"
    if task.theme:
        yield "theme"
    if recheck:
        yield f"recheck: {_passed(recheck.base)} before, {_passed(recheck.cand)} with it"


def _passed(arm: ArmScore) -> str:
    if not arm.runs:
        return "-"
    return f"{arm.passes}/{arm.runs}"


def _figures(score: Score) -> list[str]:
    rows = []
    if score.effect:
        rows.append(("Effect", _effect(score.effect, score.progress.status)))
    for use in _uses(score):
        rows.append(("Used", use))
    rows.append(("Rollouts", _rollouts(score)))
    rows.append(("Cost", _cost(score)))
    return columns(rows)


def _effect(effect: Effect, status: str) -> str:
    estimate = f"{_points(effect.delta)} passes in 100 attempts"
    if status != "done":
        estimate += " so far"
    low = _points(effect.low)
    high = _points(effect.high)
    return f"{estimate}; the true figure is probably between {low} and {high} ({effect.confidence:.0%} interval)"


def _points(share: float) -> str:
    return f"{round(share * 100):+}"


def _uses(score: Score) -> Iterator[str]:
    """How often the agent used the items that only one arm has."""
    if not score.firing.known:
        return
    arms = [(", ".join(score.replaces), score.firing.base)]
    if score.mode != "remove":
        arms.append((score.candidate, score.firing.cand))
    for names, firing in arms:
        if names and firing.rollouts:
            yield f"{names} in {firing.fired} of {count(firing.rollouts, 'rollout')}"


def _rollouts(score: Score) -> str:
    progress = score.progress
    text = f"{progress.valid} of {progress.jobs}"
    invalid = [f"{number} {reason}" for reason, number in score.invalid.items()]
    if invalid:
        text += "; invalid: " + ", ".join(invalid)
    return text


def _cost(score: Score) -> str:
    text = dollars(score.cost_usd)
    if score.tokens:
        text += f", {score.tokens:,} tokens"
    agent_time = duration(score.seconds or 0)
    return f"{text}, {agent_time} of agent time"
