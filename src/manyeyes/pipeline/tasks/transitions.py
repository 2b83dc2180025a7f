"""From a task's finished steps to its next phase, and what must hold before that phase starts. No I/O."""

import re
from typing import Literal, NamedTuple

from manyeyes.core.lookup import Json
from manyeyes.core.wording import count, duration, some_of
from manyeyes.pipeline.tasks.config import SAFE, PipelineConfig
from manyeyes.pipeline.tasks.kinds import roles_of
from manyeyes.state.queue import QueuedTask

COLLECT, TEST = "collect", "test"  # the phases that cost nothing
_ENV = r"(?<![\w.])\.env(?:rc)?\b(?!\.(?:example|sample|template|dist))"
# The pipeline itself does none of these. A task or a test command that asks for one waits, in either mode.
_ACTIONS = {
    "git_force_push": r"\bforce[-_ ]?push|\bpush\b[^\n]{0,80}(?: --force| -f\b| \+\w)",
    "branch_delete_main": r"\bbranch[_ ](?:-d|--delete|delete)[_ ](?:main|master)\b|\b(?:delete|remove) (?:the )?"
    r"(?:(?:main|master) branch|branch (?:main|master))|\bpush \S+ (?:--delete |:)(?:main|master)\b",
    "env_modification": rf"{_ENV}|\benv_modification\b",
    "git_push": r"\bgit[_ ]push\b",
    "git_commit": r"\bgit[_ ]commit\b",
}


class SafetyCheck(NamedTuple):
    name: str
    passed: bool
    why: str  # if it did not pass
    state: Literal["pending", "failed", "expired"]


def latest(entry: QueuedTask, phase: str) -> Json:
    return next((step for step in reversed(entry.steps) if step["phase"] == phase and step["ok"]), {})


def patched(entry: QueuedTask) -> Json:
    """The latest attempt that came to a patch."""
    return next((step for step in reversed(entry.steps) if "patch" in step), {})


def next_phase(entry: QueuedTask, *, tests: bool) -> str | None:
    roles = roles_of(entry)
    if not entry.steps:
        return roles[0]
    last = entry.steps[-1]
    if not last["ok"]:
        return str(last["phase"])
    if last["phase"] == "implement":
        return COLLECT if "patch" not in last else TEST if tests else "oversee"
    if last["phase"] == TEST:
        return "oversee"
    if last["phase"] == "oversee":
        return "implement" if last["ruling"] == "NEEDS_REVISION" else None
    return next(iter(roles[roles.index(last["phase"]) + 1 :]), None)


def roles_left(entry: QueuedTask) -> list[str]:
    """A revision may call the implementer again at any time before the end."""
    return [role for role in roles_of(entry) if role in ("implement", "oversee") or not latest(entry, role)]


def messages(thread: list[QueuedTask]) -> int:
    return sum(step["phase"] != TEST for entry in thread for step in entry.steps)


def is_intact(entry: QueuedTask) -> bool:
    """Nothing that a person approved has changed since."""
    return not entry.approval or entry.approval["digest"] == entry.digest(entry.approval["steps"])


def at_dispatch(entry: QueuedTask, config: PipelineConfig, now: float) -> list[SafetyCheck]:
    age = now - entry.fresh_at
    stale = f"it waited {duration(age)}, and max_age_minutes is {config.max_age_minutes:g}"
    return [
        SafetyCheck("message_age", age <= config.max_age_minutes * 60, stale, "expired"),
        SafetyCheck("approval_intact", is_intact(entry), "it has changed since it was approved", "pending"),
    ]


def before_phase(
    entry: QueuedTask, phase: str, config: PipelineConfig, mode: str, thread_length: int
) -> list[SafetyCheck]:
    depth = f"the chain of follow-ups is {entry.depth} deep, and max_depth is {config.max_depth}"
    length = f"its thread has {count(thread_length, 'message')}, and max_thread is {config.max_thread}"
    turns = f"{count(entry.turns, 'turn')} ran with no person, and max_turns is {config.max_turns}"
    checks = [
        SafetyCheck("chain_depth", entry.depth <= config.max_depth, depth, "failed"),
        SafetyCheck("thread_length", thread_length < config.max_thread, length, "failed"),
        SafetyCheck("automatic_turns", entry.turns < config.max_turns, turns, "pending"),
    ]
    if phase == "implement" and not _may_implement(entry):
        asked = f"{entry.text}\n{entry.options.get('test', '')}"
        actions = [name for name, pattern in _ACTIONS.items() if re.search(pattern, asked, re.IGNORECASE)]
        checks.append(
            SafetyCheck("actions", not actions, f"it asks for {some_of(actions)}: never automatic", "pending")
        )
        checks.append(SafetyCheck("mode", mode != SAFE, f"writing code needs your approval in {SAFE}", "pending"))
    return checks


def at_the_end(entry: QueuedTask) -> list[SafetyCheck]:
    deleted = patched(entry).get("deleted", [])
    seen = entry.approval.get("steps") == len(entry.steps)
    return [SafetyCheck("file_deletion", seen, f"the patch deletes {some_of(deleted)}", "pending")] if deleted else []


def _may_implement(entry: QueuedTask) -> bool:
    """An approval covers later revisions, but no plan that was written after it."""
    later = entry.steps[entry.approval.get("steps", 0) :]
    return bool(entry.approval) and not any(step["phase"] in ("plan", "review") for step in later)
