"""A sweep's design: frozen, and checked in full, before anything is spent."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from manyeyes.agents import AGENTS
from manyeyes.channels.plan import make_plan
from manyeyes.channels.selection import Selection
from manyeyes.core.channel import Channel
from manyeyes.core.lookup import Json
from manyeyes.core.problems import StopError
from manyeyes.core.wording import some_of
from manyeyes.engine.context import Context
from manyeyes.privacy.gate import Gate, Policy, numbered
from manyeyes.sandbox.checks import scan_sandbox
from manyeyes.trials.items.harness import Harness, Item, changed, live_item, read_candidate, read_harness
from manyeyes.trials.items.lint import sweep_errors
from manyeyes.trials.results import load_sweeps, result_files
from manyeyes.trials.scoring.score import tasks_to_recheck
from manyeyes.trials.store import LOCK_WAIT, TrialStore, refused
from manyeyes.trials.sweep.baseline import baseline_rates
from manyeyes.trials.tasks.checkouts import exported
from manyeyes.trials.tasks.task import TrialTask, digest, load_tasks, resolve_ids


@dataclass(frozen=True)
class SweepOptions:
    """With a candidate it is added, or swapped for `replaces`; without one, `replaces` is removed."""

    phase: str
    candidate: str | None = None
    replaces: Sequence[str] = ()
    tasks: Sequence[str] = ()
    theme_tasks: Sequence[str] = ()
    selection: Selection = field(default_factory=Selection)
    max_rollouts: int | None = None
    parallel: int | None = None
    shard: tuple[int, int] = (1, 1)
    dry_run: bool = False


@dataclass(frozen=True)
class SweepDesign:
    channel: Channel
    arms: dict[str, Harness]
    tasks: list[TrialTask]
    facts: Json  # of the start record: all that makes two runs the same sweep
    left_out: int = 0  # tasks of the store

    @property
    def key(self) -> str:
        return digest({"facts": json.dumps(self.facts, sort_keys=True).encode()})


async def design_sweep(store: TrialStore, context: Context, request: SweepOptions) -> SweepDesign:
    channel, base = choose_agent(store, context, request.selection), read_harness(store)
    candidate = read_candidate(store, request.candidate) if request.candidate else None
    removed = [live_item(base, name) for name in request.replaces]
    arms = {"base": base, "cand": changed(base, candidate, removed)}
    async with store.await_lock("tasks", LOCK_WAIT):
        every_task = [replace(task, timeout=request.selection.timeout or task.timeout) for task in load_tasks(store)]
    subject = candidate or removed[0]
    hashes = {"base": digest(base), "cand": digest(arms["cand"]), "candidate": subject.hash}
    tasks, theme = _choose_tasks(store, request, every_task, subject, hashes, channel)
    paths = await _read_bases(store, context, tasks, arms)
    patched = [path for task in tasks for path in task.patched]
    if errors := await sweep_errors(store, candidate, request.replaces, paths, patched):
        raise refused(some_of(errors, 3), "Mend it; `manyeyes trial lint` shows the rest.")
    if hashes["base"] == hashes["cand"]:
        raise refused("both arms would be identical", "Change the candidate.")
    config = store.config
    facts = {
        "candidate": subject.name,
        "kind": subject.kind,
        "mode": "swap" if candidate and removed else "add" if candidate else "remove",
        "replaces": list(dict.fromkeys(request.replaces)),
        "phase": request.phase,
        "k": config.k_screen if request.phase == "screen" else config.k_confirm,
        "tasks": [task.id for task in tasks],
        "theme_tasks": theme,
        "hashes": hashes | {"tasks": {task.id: task.version for task in tasks}},
        "channel": channel.name,
        "model": channel.model,
        "shows_firing": channel.agent == "claude",
        "thresholds": {name: getattr(config, name) for name in ("tolerance", "max_invalid", "loss_margin")},
    }
    return SweepDesign(channel, arms, tasks, facts, len(every_task) - len(tasks))


def choose_agent(store: TrialStore, context: Context, selection: Selection) -> Channel:
    """One channel and no fallback, since both arms must meet the same agent. Claude Code can show what fired."""
    only = selection.only or ((store.config.channel,) if store.config.channel else ())
    plan = make_plan(
        context.registry,
        replace(selection, only=only, no_fallback=True).with_settings(context.settings),
        context.machine,
    )
    able = [c for c in (seat.channel for seat in plan.seats) if c.command or (c.agent and AGENTS[c.agent].can_edit)]
    if not able:
        why = some_of([problem.detail for problem in plan.problems])
        detail = f"no selected channel can edit: {why or 'it takes a command, or an agent CLI with an editing mode'}"
        raise refused(detail, "Install claude, or name a channel with --only.", "no_channel")
    channel = min(able, key=lambda channel: channel.agent != "claude")
    pinned = store.config.model and channel.agent and not selection.models and store.config.model != channel.model
    return replace(channel, model=store.config.model, price=None) if pinned else channel


def _choose_tasks(
    store: TrialStore, request: SweepOptions, every_task: list[TrialTask], subject: Item, hashes: Json, channel: Channel
) -> tuple[list[TrialTask], list[str]]:
    known = [task.id for task in every_task]
    ids, theme = resolve_ids(request.tasks, known), resolve_ids(request.theme_tasks, known)
    earlier = [
        each
        for each in load_sweeps(result_files(store))
        if all(each.start["hashes"][name] == hashes[name] for name in hashes)
    ]
    if request.phase == "screen" and not ids:
        rates = baseline_rates(store, harness_hash=hashes["base"], model=channel.model)
        ids = [name for name in theme or known if rates.get(name) != 1]
    elif request.phase == "recheck" and not ids and not (ids := tasks_to_recheck(earlier)):
        raise refused(
            f"no confirm of {subject.name} has asked for a recheck", "Run `manyeyes trial score`, or give --tasks."
        )
    elif request.phase == "confirm":  # a theme counts only if it was named before these rollouts
        theme = theme or next(
            (each.start["theme_tasks"] for each in reversed(earlier) if each.start["phase"] == "screen"), []
        )
        ids = ids or known
    if not (tasks := [task for task in every_task if task.id in ids]):
        raise refused("there are no tasks to run", "Add some with `manyeyes trial harvest`.")
    return tasks, [name for name in theme if name in ids]


async def _read_bases(
    store: TrialStore, context: Context, tasks: list[TrialTask], arms: dict[str, Harness]
) -> list[str]:
    """Passes all that the agent can read through the gate, and gives the paths of the base trees."""
    gate, paths = Gate(context.console.redactor.held, Policy("send")), set[str]()
    gate.check((task.prompt, numbered(f"task {task.id}: prompt.txt")) for task in tasks)
    gate.check(
        (data.decode("utf-8", "replace"), numbered(name)) for name, data in {**arms["base"], **arms["cand"]}.items()
    )
    for task in {task.base_sha: task for task in tasks}.values():
        if not await store.git.find_commit(task.base_sha):
            raise refused(f"the base commit of task {task.id} is not in this clone", "Fetch the whole history.")
        async with exported(store, task, "sweep", arms["base"]) as sandbox:
            try:
                scan_sandbox(sandbox, gate)
            except StopError as stop:
                detail = f"the base tree of task {task.id} holds {stop.problems[0].detail}"
                raise refused(detail, "Remove that task: an agent would read the secret.", "secret") from None
            paths.update(path.relative_to(sandbox.folder).as_posix() for path in sandbox.files())
    return sorted(paths)
