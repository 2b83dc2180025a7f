"""Reads the folder of a home-made script: a report, and each lane's output and stderr."""

from pathlib import Path
from typing import NamedTuple

from manyeyes.core.lookup import at, parse_json
from manyeyes.core.wording import count, some_of
from manyeyes.hunt.check import markers, prose
from manyeyes.hunt.check.diagnosis import Diagnosis, FileLine, lines_of, matching, text_of
from manyeyes.hunt.check.stamps import stamp_of, written_at

PREFIX = "bug-hunt"
RUN_SECONDS = 3600  # how far apart the stamps of one run's files may lie
_TEXT = (".md", ".txt", ".log", ".err", ".out")


class ScriptLane(NamedTuple):
    name: str
    answered: bool
    said: list[FileLine]  # its stderr, and an error that it gave for an answer


def script_files(folder: Path) -> list[Path]:
    files = (path for path in folder.iterdir() if path.name.lower().startswith(PREFIX) and path.is_file())
    return sorted(path for path in files if path.suffix == ".md" or (path.suffix in (".json", ".err") and _lane(path)))


def read_script(chosen: Path) -> Diagnosis:
    """The run that this file belongs to."""
    everything = script_files(chosen.parent)
    reports = {path: written_at(path) for path in {*everything, chosen} if not _lane(path)}

    def report_of(path: Path) -> Path | None:
        moment = written_at(path)
        gaps = [(abs(when - moment), report) for report, when in reports.items()]
        return min(gaps)[1] if gaps and min(gaps)[0] <= RUN_SECONDS else None

    report = chosen if chosen in reports else report_of(chosen)
    ran_at = written_at(report or chosen)
    near = (path for path in everything if path not in reports and abs(written_at(path) - ran_at) <= RUN_SECONDS)
    files = [path for path in near if report_of(path) == report]
    reading = Diagnosis(ours=False, report=report, ran_at=ran_at, sizes={p.name: p.stat().st_size for p in files})
    lines = lines_of(report) if report else []
    reading.targets, reading.since = prose.repositories(lines), prose.window_start(lines, ran_at)
    if counted := prose.pr_count(lines):
        reading.prs, reading.prs_line = counted[0], [counted[1]]
    elif lines:
        reading.doubts.append("the report gives no count of PRs")
    else:
        reading.faults.append("the run left no report, or an empty one")
    preflight = [line for path in files if "preflight" in _lane(path) for line in lines_of(path)]
    names = dict.fromkeys(name for path in files if "preflight" not in (name := _lane(path)))
    lanes = [_read_lane(name, [path for path in files if _lane(path) == name]) for name in names]
    tally = prose.failed_lanes(lines)
    if not reading.prs:  # beside PRs, these words may be a finding's
        reading.show("A", *matching(markers.GITHUB_DOWN, lines))
    reading.show("A", *matching(markers.GITHUB_LIMIT, [*preflight, *(line for lane in lanes for line in lane.said)]))
    neighbours = _neighbours(report or chosen, files)
    reading.hints = [line for path in neighbours for line in matching(markers.GITHUB_DOWN, lines_of(path))]
    _judge_preflight(reading, preflight, lanes, tally)
    _judge_lanes(reading, lanes, tally)
    return reading


def _lane(path: Path) -> str:
    stamp = stamp_of(path) if path.suffix in (".json", ".err") else None
    return stamp.before[len(PREFIX) + 1 :] if stamp and stamp.before.lower().startswith(PREFIX) else ""


def _read_lane(name: str, files: list[Path]) -> ScriptLane:
    said = [line for path in files if path.suffix == ".err" for line in lines_of(path)]
    answered = False
    for path in (path for path in files if path.suffix == ".json"):
        document, lines = parse_json(text_of(path)), lines_of(path)
        bare_error = document is None and len(lines) <= 3 and matching(markers.FATAL, lines)
        if at(document, "error") or at(document, "is_error") or bare_error:
            said += lines
        else:
            answered = bool(lines)
    return ScriptLane(name, answered, said)


def _neighbours(report: Path, own: list[Path]) -> list[Path]:
    def same_minute(path: Path) -> bool:
        if stamp_of(path):
            return abs(written_at(path) - written_at(report)) <= 60
        return min(abs(path.stat().st_mtime - each) for each in (written_at(report), report.stat().st_mtime)) <= 60

    others = (path for path in sorted(report.parent.iterdir()) if path != report and path not in own)
    return [path for path in others if path.suffix in _TEXT and path.is_file() and same_minute(path)]


def _judge_preflight(
    reading: Diagnosis, said: list[FileLine], lanes: list[ScriptLane], tally: tuple[int, int, FileLine] | None
) -> None:
    said = [line for line in said if not markers.GITHUB_LIMIT.search(line.text) and not markers.HELP.match(line.text)]
    none_started = not any(lane.answered or lane.said for lane in lanes)
    known = [line for line in said if markers.MISSING.search(line.text) or markers.OUTDATED.search(line.text)]
    fatal = known or (matching(markers.FATAL, said) if none_started else [])
    if fatal or (reading.prs and none_started and tally and tally[1] == 0):
        reading.show("B", *(fatal or [*said[-2:], *reading.prs_line]), *(tally[2:] if tally else ()))


def _judge_lanes(reading: Diagnosis, lanes: list[ScriptLane], tally: tuple[int, int, FileLine] | None) -> None:
    silent = [lane for lane in lanes if not lane.answered]
    own_causes = (markers.LOGIN, markers.LIMITED, markers.MISSING)
    unexplained = [lane for lane in silent if not any(matching(cause, lane.said) for cause in own_causes)]
    collided = [lane for lane in unexplained if len(silent) > 1 and matching(markers.COLLISION, lane.said)]
    for lane in collided:
        reading.show("E", *matching(markers.COLLISION, lane.said)[:1], *matching(markers.SHARED, lane.said)[:2])
    for lane in (lane for lane in silent if lane not in collided):
        said = [line for line in lane.said if not markers.GITHUB_LIMIT.search(line.text)]
        fatal = matching(markers.FATAL, said)
        reading.show("C", *(fatal[-2:] or (said[-1:] if reading.prs and not collided else [])))
    explained = reading.evidence.keys() & {"B", "C", "E"}
    if tally and tally[0] and (not explained or "C" in explained):
        reading.show("C", tally[2])
    elif reading.prs and not explained:
        if silent:
            reading.doubts.append(f"no output and no error from {some_of([lane.name for lane in silent])}")
        elif not lanes and not tally:
            reading.doubts.append(f"nothing shows that a lane read the {count(reading.prs, 'PR')}")
