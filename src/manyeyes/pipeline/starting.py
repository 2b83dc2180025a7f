"""`pipeline start`, `enqueue` and `run`."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from manyeyes.channels.names import resolve
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.core.wording import printable
from manyeyes.engine.engine import Engine
from manyeyes.pipeline import control
from manyeyes.pipeline.preflight import preflight
from manyeyes.pipeline.roles.asking import INSIDE_TASK
from manyeyes.pipeline.roles.repository import top_of, working_tree
from manyeyes.pipeline.runner import TaskEnding, run_task
from manyeyes.pipeline.task_run import TaskRun, queue_engine
from manyeyes.pipeline.tasks import transitions
from manyeyes.pipeline.tasks.claims import STOPPED, claim, find, refuse_if_stopped, release_orphans
from manyeyes.pipeline.tasks.kinds import ANSWER, CODE_TYPES, TYPES
from manyeyes.pipeline.tasks.options import TaskOptions
from manyeyes.pipeline.tasks.view import brief_json, say_summary, task_json, title
from manyeyes.privacy.gate import numbered
from manyeyes.record.console import Console
from manyeyes.state.queue import Queue, QueuedTask, open_queue

_WORST_FIRST = (Exit.USAGE, Exit.INCONCLUSIVE, Exit.REFUSED, Exit.FAILED, Exit.WAITING, Exit.DONE)


async def start(
    text: str, phases: Sequence[str], options: TaskOptions, console: Console, *, dry_run: bool
) -> tuple[Json, Exit]:
    if not dry_run:
        refuse_if_stopped()
    stored = options.as_json() | {"phases": list(phases)}
    top = await working_tree(str(Path.cwd()))
    async with queue_engine(console) as engine:
        run = _new_run(QueuedTask(CODE_TYPES[0], text, str(top), options=stored), options, engine)
        with ExitStack() as held:
            held.callback(run.close)
            plan = await preflight(run)
            if dry_run:
                console.say("Dry run: nothing was sent or queued.", "bold")
                return {"schema": 1, "dry_run": True, "mode": run.mode, "roles": plan}, Exit.DONE
            stored["cast"] = {role: [channel.name for channel in seat.routes] for role, seat in run.cast.items()}
            with open_queue() as queue:
                entry, is_duplicate = _add(queue, run, os.environ.get(INSIDE_TASK), joins=True)
                is_ours = not is_duplicate and claim(queue, entry, held)
            if is_ours:
                console.say(f"Task {entry.id}")
                return _report(entry, await run_task(run), console)
        if entry.state == "approved":
            console.say(f"This is task {entry.id}, so it goes on from where it was.")
            return await _run_tasks(entry.id, options, engine)
    return _duplicate(entry, console)


async def enqueue(
    task_type: str, text: str, model: str, parent: str | None, options: TaskOptions, console: Console
) -> tuple[Json, Exit]:
    if task_type not in TYPES:
        raise bad_input(f"there is no task type '{task_type}'", f"Choose from: {', '.join(TYPES)}.")
    top = await top_of(Path.cwd())
    run = _new_run(
        QueuedTask(task_type, text, str(top or Path.cwd()), model, options.as_json()), options, queue_engine(console)
    )
    with open_queue() as queue:
        entry, is_duplicate = _add(queue, run, parent or os.environ.get(INSIDE_TASK))
        checks = transitions.before_phase(entry, run.phase or "", run.config, run.mode, 0)
        if not is_duplicate and (broken := next((check for check in checks if not check.passed), None)):
            entry.hold(broken.why)
            queue.save(entry)
            run.log("approval", action="held", check=broken.name)
    if is_duplicate:
        return _duplicate(entry, console)
    if task_type in CODE_TYPES and not top:
        console.say("Note: this folder is not a git repository, and the task cannot run until it is one")
    return _report(entry, TaskEnding(Exit.WAITING if entry.state == "pending" else Exit.DONE), console)


async def run_queue(task_id: str | None, options: TaskOptions, console: Console) -> tuple[Json, Exit]:
    """Each eligible task is tried once. With an id, the result is that task's."""
    refuse_if_stopped()
    async with queue_engine(console) as engine:
        return await _run_tasks(task_id, options, engine)


async def _run_tasks(task_id: str | None, options: TaskOptions, engine: Engine) -> tuple[Json, Exit]:
    console = engine.console
    results: dict[str, tuple[Json, Exit]] = {}
    stopped = False
    while not stopped:
        with ExitStack() as held:
            with open_queue() as queue:
                release_orphans(queue)
                wanted = [find(queue, task_id)] if task_id else queue.having("approved")
                entry = next((each for each in wanted if each.id not in results and claim(queue, each, held)), None)
            if not entry:
                break
            ending = await _run_claimed(entry, options, engine)
        stopped = STOPPED in ending.problems
        results[entry.id] = _report(entry, ending, console)
    if task_id:
        return results.get(wanted[0].id) or _report(wanted[0], TaskEnding(_code_of(wanted[0])), console)
    with open_queue() as queue:
        waiting = [entry for entry in queue.having("pending") if entry.id not in results]
    if not results:
        console.say("No task is ready to run.")
    for entry in waiting:
        console.show(f"Waiting for you: {title(entry, console)}\n  manyeyes pipeline approve {entry.id}")
    codes = [code for _, code in results.values()] or [Exit.WAITING if waiting else Exit.DONE]
    tasks = [document for document, _ in results.values()]
    only = tasks[0] if len(tasks) == 1 else {}  # so that a script reads `run` as it reads `start`
    document = {"schema": 1, **only, "tasks": tasks, "pending": [brief_json(entry) for entry in waiting]}
    return document, Exit.REFUSED if stopped else min(codes, key=_WORST_FIRST.index)


async def retry(task_id: str, options: TaskOptions, console: Console) -> tuple[Json, Exit]:
    refuse_if_stopped()
    async with queue_engine(console) as engine:
        with open_queue() as queue:
            run = TaskRun(find(queue, task_id), options, engine)
        for word in options.roles.values():
            _check_channel(word, run)
        control.reopen(task_id, options.roles, console)
        return await _run_tasks(task_id, options, engine)


async def _run_claimed(entry: QueuedTask, options: TaskOptions, engine: Engine) -> TaskEnding:
    console = engine.console
    try:
        run = TaskRun(entry, options, engine)
    except StopError as stop:  # one task's lost registry must not block the others
        entry.state = "approved"
        with open_queue() as queue:
            queue.save(entry)
        return TaskEnding(stop.exit_code, stop.problems)
    console.show(f"Task {entry.id} ({entry.type}): {title(entry, console)}")
    if options.test not in ("", run.options.test) or not options.roles.items() <= run.options.roles.items():
        console.say("Note: the task keeps the --test and --role that it was given first")
    return await run_task(run)


def _new_run(entry: QueuedTask, options: TaskOptions, engine: Engine) -> TaskRun:
    if not entry.text.strip():
        raise bad_input("the task is empty", "Say in words what should be done.")
    run = TaskRun(entry, options, engine)
    for word in filter(None, (entry.model, *options.roles.values())):
        _check_channel(word, run)
    entry.text = run.gate.without_secrets(entry.text.encode("utf-8", "replace").decode())
    run.gate.check([(entry.text, numbered("the task")), (run.gate.without_secrets(options.test), numbered("--test"))])
    return run


def _check_channel(word: str, run: TaskRun) -> None:
    try:
        resolve(word, run.context.registry)
    except StopError as stop:
        names = ", ".join(run.context.registry.channels)
        raise bad_input(stop.problems[0].detail, f"The channels are: {names}.") from None


def _add(queue: Queue, run: TaskRun, parent_id: str | None, *, joins: bool = False) -> tuple[QueuedTask, bool]:
    """With `joins`, an unfinished task of the same words and flags is this one, however old."""
    entry, config = run.entry, run.config
    release_orphans(queue)
    if parent_id:
        parent = find(queue, parent_id)
        entry.thread, entry.depth, entry.turns = parent.thread, parent.depth + 1, parent.turns + 1
        entry.repo, thread = parent.repo, queue.thread(parent.thread)
        length = transitions.messages(thread) + sum(not each.steps for each in thread)
        for check in transitions.before_phase(entry, ANSWER, config, run.mode, length):
            if not check.passed and check.state == "failed":
                run.log("safety", check=check.name, passed=False)
                raise StopError(Exit.REFUSED, Problem("limit", check.why))
    unfinished = [each for each in queue.like(entry.digest(0)) if each.state in ("pending", "approved", "running")]
    found = (unfinished[-1], True) if joins and unfinished else queue.add(entry, window=config.duplicate_seconds)
    entry.id = found[0].id
    run.log("safety", check="duplicate", passed=not found[1])
    return found


def _duplicate(entry: QueuedTask, console: Console) -> tuple[Json, Exit]:
    console.say(f"This is a duplicate of task {entry.id}, so nothing was queued.")
    document, code = _report(entry, TaskEnding(Exit.WAITING if entry.state == "pending" else Exit.REFUSED), console)
    return document | {"duplicate": True}, code


def _code_of(entry: QueuedTask) -> Exit:
    codes = {"done": Exit.DONE, "pending": Exit.WAITING, "rejected": Exit.FAILED, "failed": Exit.INCONCLUSIVE}
    return codes.get(entry.state, Exit.REFUSED)


def _report(entry: QueuedTask, ending: TaskEnding, console: Console) -> tuple[Json, Exit]:
    for problem in ending.problems:
        console.problem(problem)
    if answer := transitions.latest(entry, ANSWER):
        console.show(f"\n{printable(answer['text'].strip())}")
    if entry.steps:
        console.say()
    say_summary(entry, console)
    return task_json(entry) | {"problems": [problem.as_json() for problem in ending.problems]}, ending.code
