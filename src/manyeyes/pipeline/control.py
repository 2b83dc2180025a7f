"""A person's commands: status, show, approve, reject, retry, stop and resume."""

import os
import time
from collections.abc import Mapping

from manyeyes.core.files import write_whole
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.core.wording import printable
from manyeyes.pipeline.roles.asking import INSIDE_TASK
from manyeyes.pipeline.task_run import remove_copy
from manyeyes.pipeline.tasks.claims import find, release_orphans, stop_marker
from manyeyes.pipeline.tasks.config import PipelineConfig
from manyeyes.pipeline.tasks.events import latest_events, log_event
from manyeyes.pipeline.tasks.transitions import is_intact, next_phase
from manyeyes.pipeline.tasks.view import brief_json, full_text, say_next, say_summary, task_json, title
from manyeyes.record.console import Console
from manyeyes.state.queue import STATES, QueuedTask, open_queue

LATEST = 10


def status(config: PipelineConfig, console: Console) -> Json:
    with open_queue() as queue:
        release_orphans(queue)
        entries = queue.having(*STATES)
    rows = {
        state: [brief_json(e) | {"text": title(e, console)} for e in entries if e.state == state] for state in STATES
    }
    busy = "running" if rows["running"] else "waiting" if rows["pending"] else "ready" if rows["approved"] else "idle"
    ended = [row for state in STATES[3:] for row in rows[state]]
    return {
        "schema": 1,
        "state": "stopped" if stop_marker().exists() else busy,
        "mode": config.mode,
        "counts": {state: len(rows[state]) for state in STATES},
        **{state: rows[state] for state in STATES[:3]},
        "ended": sorted(ended, key=lambda row: row["created_at"])[-LATEST:],
        "events": latest_events(LATEST),
    }


def show(task_id: str, console: Console, *, as_json: bool) -> Json:
    with open_queue() as queue:
        entry = find(queue, task_id)
        if entry.state in ("pending", "expired"):
            entry.shown = entry.digest()
            queue.save(entry)
    if not as_json:
        console.print_text(printable(console.redactor.deliverable("\n".join(full_text(entry)))) + "\n", redacted=True)
        say_summary(entry, console, reading=True)
    return task_json(entry)


def approve(task_id: str, console: Console) -> Json:
    require_a_person("approve")
    with open_queue() as queue:
        entry = find(queue, task_id)
        _require_state(entry, "approved", ("pending", "expired", "approved"))
        if entry.shown and entry.shown != entry.digest() and (entry.state == "pending" or not is_intact(entry)):
            detail, fix = (
                "it has changed since it was shown",
                f"Read it with `manyeyes pipeline show {entry.id}` first.",
            )
            raise StopError(Exit.REFUSED, Problem("not_approved", detail, fix=fix))
        entry.approval = {"digest": entry.digest(), "steps": len(entry.steps)}
        finished = entry.sealed == entry.digest() and not next_phase(entry, tests=False)  # only a deletion waited
        _release(entry, "done" if finished else "approved")
        queue.save(entry)
    log_event(console, "approval", entry.id, action="approved", digest=entry.digest()[:12])
    console.say(f"Approved {entry.id}.")
    say_next(entry, console, reading=True)
    return task_json(entry)


def reject(task_id: str, reason: str, console: Console) -> Json:
    with open_queue() as queue:
        entry = find(queue, task_id)
        _require_state(entry, "rejected", ("pending", "approved", "expired", "failed", "done"))
        entry.state, entry.why = "rejected", console.redactor.deliverable(reason.strip()) or "no reason was given"
        remove_copy(entry)
        queue.save(entry)
    log_event(console, "approval", entry.id, action="rejected", reason=entry.why)
    console.say(f"Rejected {entry.id}. Your files are unchanged.")
    return task_json(entry)


def reopen(task_id: str, roles: Mapping[str, str], console: Console) -> None:
    """Makes a failed task eligible again, from the phase that failed."""
    require_a_person("retry")
    with open_queue() as queue:
        entry = find(queue, task_id)
        _require_state(entry, "retried", ("failed",))
        was_approved = bool(entry.approval) and is_intact(entry)
        entry.options["roles"] = {**entry.options.get("roles", {}), **roles}
        entry.model = "" if "implement" in roles else entry.model
        for role in roles:
            entry.options.get("cast", {}).pop(role, None)
        if was_approved:
            entry.approval["digest"] = entry.digest(entry.approval["steps"])
        _release(entry, "approved")
        queue.save(entry)
    log_event(console, "approval", entry.id, action="retried")


def stop(console: Console) -> Json:
    write_whole(stop_marker(), "", private=True)
    log_event(console, "safety", None, check="stop", passed=False)
    console.say("Stopped: running calls are ended, and nothing is dispatched until `manyeyes pipeline resume`.")
    return {"schema": 1, "state": "stopped"}


def resume(console: Console) -> Json:
    require_a_person("resume")
    was_stopped = stop_marker().exists()
    stop_marker().unlink(missing_ok=True)
    log_event(console, "safety", None, check="stop", passed=True)
    console.say("Resumed. `manyeyes pipeline run` goes on." if was_stopped else "The pipeline was not stopped.")
    return {"schema": 1, "state": "resumed"}


def require_a_person(verb: str) -> None:
    if os.environ.get(INSIDE_TASK):
        problem = Problem("not_approved", f"a task's own processes cannot {verb}", fix="Leave this to the user.")
        raise StopError(Exit.REFUSED, problem)


def _release(entry: QueuedTask, state: str) -> None:
    entry.state, entry.why, entry.turns, entry.fresh_at = state, "", 0, time.time()


def _require_state(entry: QueuedTask, verb: str, states: tuple[str, ...]) -> None:
    if entry.state not in states or entry.applied_at:
        fixes = {
            "running": "`manyeyes pipeline stop` ends it.",
            "failed": f"`manyeyes pipeline retry {entry.id}` goes on.",
        }
        fix = fixes.get(entry.state, f"`manyeyes pipeline show {entry.id}` shows where it stands.")
        state = "applied" if entry.applied_at else entry.state
        raise bad_input(f"task {entry.id} cannot be {verb}: its state is {state}", fix)
