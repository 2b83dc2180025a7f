"""Results: one JSONL file for each sweep, or shard of one.

start    schema, sweep, key, started_at, candidate, kind, mode (add, remove, swap), replaces, phase, k, tasks,
         theme_tasks, jobs (over all shards), shard [i, n], hashes {base, cand, candidate, tasks {id: version}},
         channel, model, shows_firing, workers, cpus, thresholds {tolerance, max_invalid, loss_margin},
         tasks_left_out, given {flag: values}: what repeats the command
rollout  arm (base, cand), task, repeat, pass, valid, reason, exit_code, seconds, load, tokens, cost_usd,
         cli_version, fired and visible (item names, or null if unknown); if invalid, problem, detail and fix
resume   at; the sweep goes on; the invalid rollouts before it were what stopped it, and are not held against it
end      status: done, incomplete or truncated
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from manyeyes.core.lookup import Json, count_at, number_at, parse_json
from manyeyes.core.problems import bad_input
from manyeyes.trials.store import TrialStore

SCHEMA = 1
CHANGES = {"add": "adding", "remove": "removing", "swap": "swapping in"}  # by mode
_SHAPES: dict[str, dict[str, type | tuple[type, ...]]] = {
    "start": {
        **dict.fromkeys(("sweep", "key", "candidate", "kind", "mode", "phase", "channel"), str),
        **dict.fromkeys(("replaces", "tasks", "theme_tasks", "shard"), list),
        **dict.fromkeys(("k", "jobs", "workers", "cpus", "shows_firing"), int),
        **dict.fromkeys(("hashes", "thresholds"), dict),
        "started_at": (int, float),
    },
    "rollout": {"arm": str, "task": str, "repeat": int, "pass": bool, "valid": bool},
    "end": {"status": str},
}


@dataclass
class RecordedSweep:
    start: Json
    rows: list[Json] = field(default_factory=list)
    status: str = "unfinished"  # or an end record's; "done" only if every shard is there and done
    files: list[Path] = field(default_factory=list)
    set_aside: list[Json] = field(default_factory=list)  # invalid rollouts from before a resume; they cost money too
    cut_off: bool = False  # a file lacks its end record, as opposed to a shard that is absent
    resumed_at: float = 0


def read_file(path: Path) -> RecordedSweep | None:
    try:
        lines = path.read_text("utf-8-sig", "replace").split("\n")
    except OSError as error:
        raise bad_input(f"cannot read {path}: {error.strerror}") from None
    records = [record for record in map(parse_json, lines) if isinstance(record, dict)]
    if not records or records[0].get("record") != "start":
        return None
    if (count_at(records[0], "schema") or 0) > SCHEMA:
        raise bad_input(f"{path} was written by a newer manyeyes", "Update manyeyes.")
    for record in records:
        if wrong := _misfits(record):
            raise bad_input(f"{path} is damaged: a record has no usable {wrong[0]}", "Remove the file.")
    sweep = RecordedSweep(records[0], files=[path])
    for record in records[1:]:
        if record.get("record") == "rollout":
            sweep.rows.append(record)
        elif record.get("record") == "end":
            sweep.status = record["status"]
        elif record.get("record") == "resume":
            sweep.resumed_at = number_at(record, "at") or 0
            sweep.set_aside += [row for row in sweep.rows if not row["valid"]]
            sweep.rows, sweep.status = [row for row in sweep.rows if row["valid"]], "unfinished"
    sweep.cut_off = sweep.status == "unfinished"
    return sweep


def result_files(store: TrialStore) -> list[Path]:
    """Subfolders too, which is how a CI job's artifacts arrive."""
    return sorted(store.path("results").rglob("*.jsonl"))


def given_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the result files below it."""
    files = []
    for path in paths:
        found = [file for file in (path.rglob("*.jsonl") if path.is_dir() else [path]) if read_file(file)]
        if not found:
            raise bad_input(f"{path} holds no results of a sweep", "Name files of .manyeyes/trials/results/.")
        files += sorted(found)
    return files


def load_sweeps(files: Iterable[Path]) -> list[RecordedSweep]:
    """Oldest first (a resumed one by its resumption), with the shards of one sweep combined."""
    shards = {each.start["sweep"]: each for path in files if (each := read_file(path))}
    groups: list[dict[int, RecordedSweep]] = []
    open_groups: dict[tuple[str, int], dict[int, RecordedSweep]] = {}
    for shard in sorted(shards.values(), key=lambda each: each.start["started_at"]):
        index, total = shard.start["shard"]
        group = open_groups.get((shard.start["key"], total))
        # A shard that comes again replaces one that failed; after a good one, it begins another sweep.
        if group is None or total == 1 or (index in group and group[index].status == "done"):
            groups.append(group := {})
            open_groups[shard.start["key"], total] = group
        group[index] = shard
    sweeps = [_combined(list(group.values())) for group in groups]
    return sorted(sweeps, key=lambda sweep: max(sweep.start["started_at"], sweep.resumed_at))


def _combined(shards: list[RecordedSweep]) -> RecordedSweep:
    statuses = [shard.status for shard in shards] + ["unfinished"] * (shards[0].start["shard"][1] - len(shards))
    return RecordedSweep(
        shards[0].start,
        [row for shard in shards for row in shard.rows],
        next((status for status in statuses if status != "done"), "done"),
        [path for shard in shards for path in shard.files],
        [row for shard in shards for row in shard.set_aside],
        any(shard.cut_off for shard in shards),
        max(shard.resumed_at for shard in shards),
    )


def _misfits(record: Json) -> list[str]:
    shape = _SHAPES.get(str(record.get("record")), {})
    return [name for name, kind in shape.items() if not isinstance(record.get(name), kind)]
