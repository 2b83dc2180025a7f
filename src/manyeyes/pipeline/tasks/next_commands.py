"""The commands that a person can give a task in each state."""

from typing import NamedTuple

from manyeyes.pipeline.tasks.steps import latest_patch
from manyeyes.state.queue import QueuedTask


class NextCommand(NamedTuple):
    purpose: str
    template: str

    def line_for(self, task: QueuedTask) -> str:
        return "manyeyes pipeline " + self.template.format(id=task.id)


SHOW = NextCommand("Read it", "show {id}")
_REJECT = NextCommand("Drop it", "reject {id} --reason TEXT")
_APPROVE = NextCommand("Release it", "approve {id}")
_RUN = NextCommand("Run it", "run {id}")
_RETRY = NextCommand("Try again", "retry {id}")
_APPLY = NextCommand("Apply it", "apply {id}")

_BY_STATE = {
    "pending": (SHOW, _REJECT, _APPROVE),
    "expired": (SHOW, _APPROVE),
    "approved": (_RUN,),
    "failed": (SHOW, _RETRY),
    "rejected": (SHOW,),
    "done": (SHOW,),
}


def awaits_apply(task: QueuedTask) -> bool:
    if task.state != "done" or task.applied_at:
        return False
    return latest_patch(task) is not None


def next_commands(task: QueuedTask) -> tuple[NextCommand, ...]:
    """The last is the one that moves the task on."""
    if awaits_apply(task):
        return (SHOW, _APPLY)
    return _BY_STATE.get(task.state, ())


def advancing_command(task: QueuedTask) -> str | None:
    commands = next_commands(task)
    if not commands:
        return None
    return commands[-1].line_for(task)
