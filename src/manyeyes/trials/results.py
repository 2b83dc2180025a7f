"""Results: one JSONL file for each sweep, or shard of one.

start    schema, sweep, key, started_at, candidate, kind, mode (add, remove, swap), replaces, phase, k, tasks,
         theme_tasks, jobs (over all shards), shard [i, n], hashes {base, cand, candidate, tasks {id: version}},
         channel, model, shows_firing, workers, cpus, thresholds {tolerance, max_invalid, loss_margin}
rollout  arm (base, cand), task, repeat, pass, valid, reason, exit_code, seconds, load, tokens, cost_usd,
         cli_version, and fired and visible: lists of item names, or null if unknown
resume   the sweep goes on; the invalid rollouts before it were what stopped it, and are not held against it
end      status: done, incomplete or truncated
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from manyeyes.core.lookup import Json, count_at, parse_json
from manyeyes.core.problems import bad_input
from manyeyes.trials.store import TrialStore

SCHEMA = 1


@dataclass
class Sweep:
    start: Json
    rows: list[Json] = field(default_factory=list)
    status: str = "unfinished"  # or an end record's; "done" only if every shard is there and done
    files: list[Path] = field(default_factory=list)
    set_aside: list[Json] = field(default_factory=list)  # invalid rollouts from before a resume; they cost money too


def append(path: Path, record: Json) -> None:
    with path.open("ab+") as file:
        file.seek(max(0, file.tell() - 1))
        torn = file.read(1) not in (b"", b"\n")  # a killed run may have left half a line
        file.write(b"\n" * torn + json.dumps(record).encode() + b"\n")


def read_file(path: Path) -> Sweep | None:
    records = [
        record
        for line in path.read_text("utf-8-sig", "replace").split("\n")
        if isinstance(record := parse_json(line), dict)
    ]
    if not records or records[0].get("record") != "start":
        return None
    if (count_at(records[0], "schema") or 0) > SCHEMA:
        raise bad_input(f"{path} was written by a newer manyeyes", "Update manyeyes.")
    sweep = Sweep(records[0], files=[path])
    for record in records[1:]:
        if record.get("record") == "rollout":
            sweep.rows.append(record)
        elif record.get("record") == "end":
            sweep.status = record["status"]
        elif record.get("record") == "resume":
            sweep.set_aside += [row for row in sweep.rows if not row["valid"]]
            sweep.rows, sweep.status = [row for row in sweep.rows if row["valid"]], "unfinished"
    return sweep


def result_files(store: TrialStore) -> list[Path]:
    """Subfolders too, which is how a CI job's artifacts arrive."""
    return sorted(store.path("results").rglob("*.jsonl"))


def load_sweeps(files: Iterable[Path]) -> list[Sweep]:
    """Oldest first, with the shards of one sweep combined."""
    shards = {each.start["sweep"]: each for path in files if (each := read_file(path))}
    groups: list[dict[int, Sweep]] = []
    open_groups: dict[tuple[str, int], dict[int, Sweep]] = {}
    for shard in sorted(shards.values(), key=lambda each: each.start["started_at"]):
        index, total = shard.start["shard"]
        group = open_groups.get((shard.start["key"], total))
        # A shard that comes again replaces one that failed; after a good one, it begins another sweep.
        if group is None or total == 1 or (index in group and group[index].status == "done"):
            groups.append(group := {})
            open_groups[shard.start["key"], total] = group
        group[index] = shard
    return [_combined(list(group.values())) for group in groups]


def _combined(shards: list[Sweep]) -> Sweep:
    statuses = [shard.status for shard in shards] + ["unfinished"] * (shards[0].start["shard"][1] - len(shards))
    return Sweep(
        shards[0].start,
        [row for shard in shards for row in shard.rows],
        next((status for status in statuses if status != "done"), "done"),
        [path for shard in shards for path in shard.files],
        [row for shard in shards for row in shard.set_aside],
    )
