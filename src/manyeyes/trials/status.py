"""How the trials of a repository stand, all of it read from files."""

from collections.abc import Iterator
from pathlib import Path

from manyeyes.core.lookup import Json
from manyeyes.core.problems import StopError
from manyeyes.core.wording import columns, count, some_of
from manyeyes.trials import journal
from manyeyes.trials.cycle.themes import read_lessons
from manyeyes.trials.decisions.standing import candidate_names, standing_of
from manyeyes.trials.items.harness import read_candidate, read_harness
from manyeyes.trials.items.lint import survey
from manyeyes.trials.prune.prune_pass import load_pass
from manyeyes.trials.store import TrialStore
from manyeyes.trials.tasks.task import digest, load_task, task_folders

_OF_A_CYCLE = ("KEEP", "KILL", "BARREN", "INCONCLUSIVE", "RERUN", "FORCED")
_ACTS = {"KEEP": "promote", "ACCEPT": "promote", "KILL": "bury"}


async def read_status(store: TrialStore) -> Json:
    found, plan = await survey(store), load_pass(store)
    cycles = [entry for entry in journal.entries(store) if entry.decision in _OF_A_CYCLE]
    tasks = [_task(store, folder) for folder in task_folders(store)]
    candidates = [_candidate(store, name) for name in candidate_names(store)]
    idle = "harvest" if len(tasks) < store.config.min_tasks else "theme"
    return {
        "schema": 1,
        "phase": candidates[0]["phase"] if candidates else idle,
        "sweep_running": store.is_locked("sweep"),
        "candidates": candidates,
        "tasks": tasks,
        "quarantined": [folder.name for folder in task_folders(store, "quarantine")],
        "lessons": len(read_lessons(store, ())),
        "tiers": found.tiers,
        "always_on": found.always_on,
        "always_on_budget": store.config.always_on_budget,
        "dead_globs": [{"item": dead.item, "glob": dead.glob} for dead in found.dead],
        "harness_hash": digest(read_harness(store)),
        "model": store.config.model or None,
        "last_cycle": cycles[-1]._asdict() if cycles else None,
        "barren_streak": journal.barren_streak(store),
        "barren_limit": store.config.barren_limit,
        "prune": plan and plan.state,
    }


def status_lines(status: Json) -> Iterator[str]:
    last, aside = status["last_cycle"], status["quarantined"]
    phases = [
        f"{each['phase']} {each['name']}{each['detail'] and ': '}{each['detail']}" for each in status["candidates"]
    ]
    idle = {"harvest": "harvest more tasks", "theme": "no candidate; `manyeyes trial evolve` looks for a theme"}
    rows = [
        ("Lessons", str(status["lessons"])),
        ("Items", ", ".join(f"{number} {tier}" for tier, number in status["tiers"].items() if number) or "none"),
        ("Always on", f"{status['always_on']:,} of {status['always_on_budget']:,} characters"),
        ("Dead globs", some_of([f"{dead['glob']} ({dead['item']})" for dead in status["dead_globs"]]) or "none"),
        ("Harness", status["harness_hash"]),
        ("Model", status["model"] or "unpinned"),
        ("Last cycle", f"{last['date']} {last['decision']} {last['name']}" if last else "none"),
        ("Barren streak", f"{status['barren_streak']} of {status['barren_limit']}"),
        *([("Prune pass", status["prune"])] if status["prune"] else []),
        *(("Phase", phase) for phase in phases or [idle[status["phase"]]]),
        *([("Sweep", "running")] if status["sweep_running"] else []),
    ]
    yield count(len(status["tasks"]), "task") + (f"; in quarantine: {some_of(aside)}" if aside else "")
    yield from columns([(task["id"], task["problem"] or task["title"]) for task in status["tasks"]])
    yield from columns(rows, "")


def _task(store: TrialStore, folder: Path) -> Json:
    try:
        return {"id": folder.name, "title": load_task(folder, store).title, "problem": None}
    except StopError as stop:
        return {"id": folder.name, "title": None, "problem": str(stop)}


def _candidate(store: TrialStore, name: str) -> Json:
    try:
        standing = standing_of(store, read_candidate(store, name)).today(store)
    except StopError as stop:
        return {"name": name, "phase": "mend", "verdict": None, "detail": str(stop)}
    verdict = standing.verdict
    phase = standing.due(store) or _ACTS.get(verdict, "undecided")
    detail = verdict and f"the last verdict is {verdict}"
    if standing.sweeps and standing.score.progress.status != "done":
        progress = standing.score.progress
        detail = f"{progress.valid} of {progress.jobs} rollouts are done"
    return {"name": name, "phase": phase, "verdict": verdict or None, "detail": detail}
