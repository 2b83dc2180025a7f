"""The conditions under which a sweep ran, as its start record gives them (see results.py)."""

from typing import NamedTuple

from manyeyes.core.lookup import Json


class SweepConditions(NamedTuple):
    candidate: str  # the item that is added, or else the one that is removed
    kind: str  # skill or rule
    mode: str  # add, remove or swap
    replaces: list[str]
    phase: str  # screen, confirm or recheck
    repeats: int  # `k`: the runs of each task in each arm
    tasks: list[str]
    theme_tasks: list[str]
    tasks_left_out: int
    jobs: int  # the rollouts that were planned, over all shards
    shards: int
    channel: str
    model: str | None
    shows_firing: bool  # the agent can show which items it saw and used
    workers: int
    cpus: int
    given_flags: dict[str, list[str]]  # the flags that repeat the command, with their values
    hashes: Json
    thresholds: dict[str, float]


def read_conditions(start: Json) -> SweepConditions:
    _, shards = start["shard"]
    return SweepConditions(
        candidate=start["candidate"],
        kind=start["kind"],
        mode=start["mode"],
        replaces=start["replaces"],
        phase=start["phase"],
        repeats=start["k"],
        tasks=start["tasks"],
        theme_tasks=start["theme_tasks"],
        tasks_left_out=start.get("tasks_left_out", 0),
        jobs=start["jobs"],
        shards=shards,
        channel=start["channel"],
        model=start["model"],
        shows_firing=start["shows_firing"],
        workers=start["workers"],
        cpus=start["cpus"],
        given_flags=start.get("given", {}),
        hashes=start["hashes"],
        thresholds=start["thresholds"],
    )
