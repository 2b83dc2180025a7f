"""Who may work on a task, and the marker that stops everyone."""

from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.state.locks import BusyError, exclusive
from manyeyes.state.queue import Queue, QueuedTask, pipeline_home

STOPPED = Problem("stopped", "the pipeline is stopped, so nothing is dispatched")


def stop_marker() -> Path:
    return pipeline_home() / "STOP"


def is_stopped() -> bool:
    return stop_marker().exists()


def refuse_if_stopped() -> None:
    if is_stopped():
        raise StopError(Exit.REFUSED, STOPPED)


def find_task(queue: Queue, task_id: str) -> QueuedTask:
    release_orphans(queue)
    task = queue.get(task_id.strip().lower())
    if not task:
        raise bad_input(f"there is no task '{task_id}'", "`manyeyes pipeline status` lists the tasks.")
    return task


def claim(queue: Queue, task: QueuedTask, held: ExitStack) -> bool:
    """Returns whether the task is now ours. It stays so until `held` closes or this process dies."""
    if task.state != "approved":
        return False
    try:
        held.enter_context(_lock(task))
    except BusyError:
        return False

    task.state = "running"
    task.why = ""
    queue.save(task)
    return True


def release_orphans(queue: Queue) -> None:
    """A running task whose lock is free has lost its runner, and may run again."""
    for task in queue.having("running"):
        try:
            with _lock(task):
                task.state = "approved"
                task.why = "its runner was killed"
                queue.save(task)
        except BusyError:
            continue


def _lock(task: QueuedTask) -> AbstractContextManager[None]:
    """Take it only inside a transaction, so that a mere look at it never turns a runner away."""
    return exclusive(pipeline_home() / "locks" / f"{task.id}.lock")
