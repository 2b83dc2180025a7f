"""Who may work on a task, and the marker that stops everyone."""

from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.state.locks import BusyError, exclusive
from manyeyes.state.queue import Queue, QueuedTask, pipeline_home

STOPPED = Problem("stopped", "the pipeline is stopped, so nothing is dispatched")


def stop_marker() -> Path:
    return pipeline_home() / "STOP"


def refuse_if_stopped() -> None:
    if stop_marker().exists():
        raise StopError(Exit.REFUSED, STOPPED)


def find(queue: Queue, task_id: str) -> QueuedTask:
    release_orphans(queue)
    if entry := queue.get(task_id.strip().lower()):
        return entry
    raise bad_input(f"there is no task '{task_id}'", "`manyeyes pipeline status` lists the tasks.")


def claim(queue: Queue, entry: QueuedTask, held: ExitStack) -> bool:
    """The task is ours until `held` closes, or this process dies."""
    if entry.state != "approved":
        return False
    try:
        held.enter_context(_lock(entry))
    except BusyError:
        return False
    entry.state, entry.why = "running", ""
    queue.save(entry)
    return True


def release_orphans(queue: Queue) -> None:
    """A running task whose lock is free has lost its runner."""
    for entry in queue.having("running"):
        try:
            with _lock(entry):
                entry.state, entry.why = "approved", "its runner was killed"
                queue.save(entry)
        except BusyError:
            continue


def _lock(entry: QueuedTask) -> AbstractContextManager[None]:
    """Taken only inside a transaction, so that a look at it never turns a runner away."""
    return exclusive(pipeline_home() / "locks" / f"{entry.id}.lock")
