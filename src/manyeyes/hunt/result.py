"""The hunt's JSON twin, and its status: "nothing found" only when every stage demonstrably ran."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.core.severity import SEVERITIES
from manyeyes.core.stamps import iso

STAGES = ("setup", "discovery", "preflight", "diff", "lanes", "budget", "queue", "slack")
_STAGE_OF = {"over_budget": "budget", "disk": "setup", "crash": "setup", "cancelled": "setup"}
_NESTED = ("findings", "uncounted", "problems", "lanes", "done")


@dataclass
class HuntTally:
    """What the stages report, filled in as they run."""

    started_at: float
    since: float
    targets: list[Json] = field(default_factory=list)
    lanes: list[Json] = field(default_factory=list)
    pulls: list[Json] = field(default_factory=list)
    problems: list[Json] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    cost_usd: float | None = 0
    queued: list[str] = field(default_factory=list)

    def fail(self, stage: str, *problems: Problem, target: str | None = None) -> None:
        entries = (problem.as_json() | {"stage": stage, "target": target} for problem in problems)
        self.problems += [entry for entry in entries if entry not in self.problems]


def hunt_result(tally: HuntTally) -> Json:
    pulls, lanes = tally.pulls, [_with_failures(lane, tally.pulls) for lane in tally.lanes]
    findings = [each | {"pr": pull["pr"], "url": pull["url"]} for pull in pulls for each in pull["findings"]]
    problems = sorted([*tally.problems, *_pull_problems(pulls)], key=lambda problem: STAGES.index(problem["stage"]))
    counts = {
        state: sum(pull["state"] == state for pull in pulls) for state in ("reviewed", "skipped", "unreviewed", "left")
    }
    result = {
        "schema": 1,
        "status": "",
        "started_at": iso(tally.started_at),
        "since": iso(tally.since),
        "discovered": len(pulls),
        **counts,
        "failed_lanes": sum(lane["failed"] for lane in lanes),
        "queued": tally.queued,
        "cost_usd": tally.cost_usd,
        "problems": problems,
        "warnings": [*tally.warnings, *_shared_models(lanes)],
        "targets": tally.targets,
        "lanes": lanes,
        "grid": {pull["pr"]: _grid_row(pull, lanes) for pull in pulls},
        "findings": sorted(findings, key=lambda each: SEVERITIES.index(each["severity"])),
        "uncounted": [each | {"pr": pull["pr"]} for pull in pulls for each in pull["uncounted"]],
        "prs": [{name: value for name, value in pull.items() if name not in _NESTED} for pull in pulls],
    }
    return result | {"status": _status(result)}


def _status(result: Json) -> str:
    stages = {problem["stage"] for problem in result["problems"]}
    undiscovered = [target for target in result["targets"] if target["error"]]
    no_lane = all(lane["preflight"] != "ok" for lane in result["lanes"])
    missed = result["unreviewed"] + result["left"]
    any_answer = any("ok" in row.values() for row in result["grid"].values())
    if not any_answer and (missed or no_lane or "setup" in stages or len(undiscovered) == len(result["targets"])):
        return "failed"
    if missed or undiscovered or stages & {"setup", "queue", "slack"}:
        return "partial"
    # A finding that quotes nothing, or an answer in prose, is not counted as a bug, but it is not "nothing" either.
    unquoted = any(each["quote_status"] == "none" for each in result["uncounted"])
    if result["findings"] or unquoted or any(pr["prose"] for pr in result["prs"]):
        return "findings"
    if result["failed_lanes"] or stages - {"lanes"}:
        return "partial"
    return "clean" if result["reviewed"] else "no_prs"


def _with_failures(lane: Json, pulls: Sequence[Json]) -> Json:
    name = lane["channel"]
    failures = sum(pull["lanes"].get(name, "ok") not in ("ok", "cancelled", "over_budget") for pull in pulls)
    answered = sorted({model for pull in pulls if (model := pull["models"].get(name))})
    return lane | {
        "failed": bool(failures) or lane["preflight"] != "ok",
        "failed_prs": failures,
        "answered_as": answered,
    }


def _shared_models(lanes: Sequence[Json]) -> Iterator[str]:
    for model in sorted({model for lane in lanes for model in lane["answered_as"]}):
        if len(names := [lane["channel"] for lane in lanes if model in lane["answered_as"]]) > 1:
            yield f"{' and '.join(names)} ran the same model ({model}), so they are one opinion"


def _grid_row(pull: Json, lanes: Sequence[Json]) -> dict[str, str]:
    idle = {lane["channel"]: "not_run" if lane["preflight"] == "ok" else lane["preflight"] for lane in lanes}
    return idle | dict(pull["lanes"])


def _pull_problems(pulls: Sequence[Json]) -> Iterator[Json]:
    """One entry for each channel and code, however many pulls met it."""
    alike: dict[tuple[str | None, str], Json] = {}
    for pull in pulls:
        for problem in pull["problems"]:
            stage = _STAGE_OF.get(problem["code"], "diff")
            stage = "lanes" if problem["channel"] and stage != "budget" else stage
            entry = alike.setdefault(
                (problem["channel"], problem["code"]), problem | {"stage": stage, "target": pull["target"], "prs": []}
            )
            entry["prs"].append(pull["pr"])
    return iter(alike.values())
