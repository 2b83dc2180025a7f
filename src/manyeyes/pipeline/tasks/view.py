"""A task in words, and as data."""

from collections.abc import Iterator
from datetime import UTC, datetime

from manyeyes.core.lookup import Json
from manyeyes.core.outcome import total_cost
from manyeyes.core.wording import columns, count, dollars, shorten, some_of
from manyeyes.pipeline.tasks.kinds import ANSWER
from manyeyes.pipeline.tasks.transitions import TEST, latest, patched
from manyeyes.record.console import Console
from manyeyes.state.queue import QueuedTask

_WORDS = {"pending": "is waiting for you", "approved": "is ready to run", "running": "is running", "done": "is done"}
_WORDS |= {"failed": "failed", "rejected": "was rejected", "expired": "has expired"}


def test_outcome(step: Json) -> str:
    if step["exit_code"] is None:
        return "FAILED (out of time)"
    return "passed" if step["exit_code"] == 0 else f"FAILED (exit {step['exit_code']})"


def outcome_of(step: Json) -> str:
    if not step["ok"]:
        return f"FAILED: {step['problem']['code']}"
    if step["phase"] == TEST:
        return test_outcome(step)
    if "verdict" in step:
        return str(step["verdict"] + ("" if step["verdict"] == step["ruling"] else ", overruled: the tests fail"))
    return f"changed {some_of(step['files'], 3)}" if "files" in step else "ok"


def next_commands(entry: QueuedTask) -> dict[str, str]:
    """By purpose. The last is the one that moves the task on."""
    words = {
        "pending": {"Read it": "show {}", "Drop it": "reject {} --reason TEXT", "Release it": "approve {}"},
        "expired": {"Read it": "show {}", "Release it": "approve {}"},
        "approved": {"Run it": "run {}"},
        "failed": {"Read it": "show {}", "Try again": "retry {}"},
        "rejected": {"Read it": "show {}"},
        "done": {"Read it": "show {}", **({"Apply it": "apply {}"} if patched(entry) and not entry.applied_at else {})},
    }.get(entry.state, {})
    return {purpose: f"manyeyes pipeline {command.format(entry.id)}" for purpose, command in words.items()}


def brief_json(entry: QueuedTask) -> Json:
    return {
        "id": entry.id,
        "type": entry.type,
        "state": entry.state,
        "why": entry.why or None,
        "repo": entry.repo,
        "created_at": datetime.fromtimestamp(entry.created_at, UTC).isoformat(timespec="seconds"),
        "next": next(reversed(next_commands(entry).values()), None),
    }


def task_json(entry: QueuedTask) -> Json:
    tests, attempt = latest(entry, TEST), patched(entry)
    return {
        "schema": 1,
        **brief_json(entry),
        "text": entry.text,
        "model": entry.model or None,
        "options": entry.options,
        "depth": entry.depth,
        "verdict": (latest(entry, "oversee") or latest(entry, ANSWER)).get("ruling"),
        "tests_passed": tests["exit_code"] == 0 if tests else None,
        "files": attempt.get("files", []),
        "patch": attempt.get("patch"),
        "applied": entry.applied_at is not None,
        "cost_usd": _cost(entry),
        "phases": [{name: value for name, value in step.items() if name != "patch"} for step in entry.steps],
    }


def say_summary(entry: QueuedTask, console: Console, *, reading: bool = False) -> None:
    why = f": {entry.why}" if entry.why else ", and its patch is applied" if entry.applied_at else ""
    style = "bold red" if entry.state in ("failed", "rejected", "expired") else "bold"
    console.say(f"Task {entry.id} {_WORDS[entry.state]}{why}", style)
    rows = [(s["phase"], s.get("channel", ""), outcome_of(s), count(len(_made(s)), "character")) for s in entry.steps]
    for row in columns(rows):
        console.say(row)
    if entry.steps and _cost(entry) != 0:
        console.say(f"Cost: {dollars(_cost(entry))}")
    if entry.state == "done" and patched(entry) and not entry.applied_at:
        console.say(f"Your files are unchanged.{'' if latest(entry, TEST) else ' No tests were run on the patch.'}")
    say_next(entry, console, reading=reading)


def say_next(entry: QueuedTask, console: Console, *, reading: bool = False) -> None:
    commands = next_commands(entry).items()
    for row in columns([(f"{aim}:", command) for aim, command in commands if not (reading and aim == "Read it")], ""):
        console.say(row)


def title(entry: QueuedTask, console: Console) -> str:
    return shorten(console.redactor.shareable(entry.text), 80)


def full_text(entry: QueuedTask) -> Iterator[str]:
    """All that an approval is bound to."""
    options = dict(entry.options)
    cast = ", ".join(f"{role}={'/'.join(names)}" for role, names in options.pop("cast", {}).items())
    facts = {"type": entry.type, "repository": entry.repo, "from": entry.source, "channel": entry.model, "cast": cast}
    facts |= {name: value for name, value in options.items() if not (cast and name in ("roles", "phases"))}
    yield from columns([(name, str(value)) for name, value in facts.items() if value != ""], "")
    yield f"\n== Task\n{entry.text}\n"
    for step in entry.steps:
        who = step.get("channel") or step.get("command", "not run")
        yield f"== {step['phase'].title()} ({who}): {outcome_of(step)}"
        if not step["ok"]:
            yield step["problem"]["detail"]
        said = step["text"] if step.get("in_place") or "patch" not in step else ""
        yield "\n".join(filter(None, [said.strip(), step.get("patch", "").rstrip("\n")])) + "\n"


def _made(step: Json) -> str:
    return str(step.get("patch") or step["text"])


def _cost(entry: QueuedTask) -> float | None:
    return total_cost([step.get("cost_usd", 0) for step in entry.steps])
