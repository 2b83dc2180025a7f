"""Reads our own reports."""

import re
from pathlib import Path

from manyeyes.core.lookup import Json, count_at, objects_at, parse_json, text_at
from manyeyes.hunt.check import markers
from manyeyes.hunt.check.diagnosis import Diagnosis, FileLine, lines_of, text_of
from manyeyes.hunt.check.stamps import written_at
from manyeyes.hunt.discovery import timestamp

_BUCKETS = {"discovery": "A", "preflight": "B", "lanes": "C"}
_SOUND = ("clean", "findings", "no_prs")
_HEADER = re.compile(r"Started (\S+)\. Cost: ")
_TARGET = re.compile(r"- (.+): (?:\d+|FAILED .* was) merged since (\S+)")


def own_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("hunt-[0-9]*") if path.suffix in (".md", ".json") and path.is_file())


def read_own(path: Path) -> Diagnosis | None:
    """None if this is no report of ours."""
    twin, page = path.with_suffix(".json"), path.with_suffix(".md")
    result = parse_json(text_of(twin)) if twin.is_file() else None
    if isinstance(result, dict) and {"status", "grid", "targets"} <= result.keys():
        return _from_json(result, twin, page if page.is_file() else twin)
    return _from_markdown(page) if page.is_file() else None


def _from_json(result: Json, twin: Path, report: Path) -> Diagnosis:
    ran_at = timestamp(text_at(result, "started_at")) or written_at(twin)
    reading = Diagnosis(True, report, ran_at, timestamp(text_at(result, "since")), prs=count_at(result, "discovered"))
    for row in objects_at(result, "targets"):
        reading.targets.append(name := text_at(row, "target"))
        if (since := timestamp(text_at(row, "since"))) is not None:
            reading.starts[name] = since
        if (merged := count_at(row, "merged")) is not None:
            reading.listed[name] = merged
    binaries = {text_at(lane, "channel"): text_at(lane, "binary") for lane in objects_at(result, "lanes")}
    status = text_at(result, "status")
    recovered = status in _SOUND and not count_at(result, "failed_lanes")  # a lane's fallback answered for it
    for problem in objects_at(result, "problems"):
        stage, channel, detail = (text_at(problem, name) for name in ("stage", "channel", "detail"))
        if recovered and stage == "lanes":
            continue
        who = channel or text_at(problem, "target")
        words = f"{stage}: {who + ': ' if who else ''}{text_at(problem, 'code')}: {detail}"
        bucket = _BUCKETS.get(stage, "")
        shares_cli = binaries.get(channel) and list(binaries.values()).count(binaries[channel]) > 1
        if bucket == "C" and shares_cli and markers.COLLISION.search(detail) and not markers.LOGIN.search(detail):
            bucket = "E"
        reading.show(bucket, FileLine(twin.name, None, words)) if bucket else reading.faults.append(words)
        reading.fixes.setdefault(bucket, text_at(problem, "suggested_fix"))
    _note_status(reading, status)
    return reading


def _from_markdown(page: Path) -> Diagnosis | None:
    lines = lines_of(page)
    header = _HEADER.match(lines[1].text) if lines[1:] and lines[0].text.startswith("# Bug hunt") else None
    if not header:
        return None
    reading = Diagnosis(True, page, timestamp(header[1]) or written_at(page))
    for line in lines:
        if (target := _TARGET.fullmatch(line.text)) and (since := timestamp(target[2])) is not None:
            reading.targets.append(name := re.sub(r"\\(\W|_)", r"\1", target[1]))
            reading.starts[name] = reading.since = since
        elif found := re.match(r"- (discovery|preflight|lanes) failed ", line.text):
            reading.show("E" if markers.COLLISION.search(line.text) else _BUCKETS[found[1]], line)
    failed = re.match(r"# Bug hunt (FAILED|PARTIAL)", lines[0].text)
    _note_status(reading, failed[1].lower() if failed else "clean")
    reading.doubts.append(f"{page.stem}.json is missing or damaged, so the recount has nothing to be compared with")
    return reading


def _note_status(reading: Diagnosis, status: str) -> None:
    if status not in _SOUND and not reading.evidence and not reading.faults:
        reading.faults.append(f"the hunt's status is {status}")
