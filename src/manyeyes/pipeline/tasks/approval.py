"""A person's approval of a task: who may give it, and what it covers."""

import os

import msgspec

from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.pipeline.tasks.kinds import PLAN, REVIEW
from manyeyes.pipeline.tasks.steps import steps_of
from manyeyes.state.queue import QueuedTask

# A task's implementer and tests find its id in this variable. What they queue is then known as a follow-up.
INSIDE_TASK = "MANYEYES_TASK"


class Approval(msgspec.Struct, frozen=True):
    digest: str  # of the request and of the steps that the person saw
    steps: int  # how many those were


def require_a_person(verb: str) -> None:
    if os.environ.get(INSIDE_TASK):
        problem = Problem("not_approved", f"a task's own processes cannot {verb}", fix="Leave this to the user.")
        raise StopError(Exit.REFUSED, problem)


def approval_of(task: QueuedTask) -> Approval | None:
    if not task.approval:
        return None
    return msgspec.convert(task.approval, Approval)


def record_approval(task: QueuedTask, steps_seen: int) -> None:
    approval = Approval(digest=task.digest(steps_seen), steps=steps_seen)
    task.approval = msgspec.to_builtins(approval)


def is_intact(task: QueuedTask) -> bool:
    """Whether nothing that a person approved has changed since."""
    approval = approval_of(task)
    if not approval:
        return True
    return approval.digest == task.digest(approval.steps)


def covers_implementing(task: QueuedTask) -> bool:
    """An approval covers later revisions, but no plan or review that was written after it."""
    approval = approval_of(task)
    if not approval:
        return False
    unseen = steps_of(task)[approval.steps :]
    return not any(step.phase in (PLAN, REVIEW) for step in unseen)


def covers_every_step(task: QueuedTask) -> bool:
    approval = approval_of(task)
    if not approval:
        return False
    return approval.steps == len(task.steps)
