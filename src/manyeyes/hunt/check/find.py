"""Which hunt is meant, and whether the job still runs (bucket D)."""

from pathlib import Path

from manyeyes.core.lookup import count_at, number_at, text_at
from manyeyes.core.problems import bad_input
from manyeyes.core.stamps import iso
from manyeyes.drivers.alive import runs_since
from manyeyes.hunt.check.diagnosis import Diagnosis, FileLine, lines_of
from manyeyes.hunt.check.own_report import own_files, read_own
from manyeyes.hunt.check.script_folder import read_script, script_files
from manyeyes.hunt.check.stamps import written_at
from manyeyes.hunt.ledger import heartbeat

SLACK_SHARE = 0.05  # of the period: at 24 h, enough for a change of the clocks and a late start


def read_path(path: Path, period: float, now: float) -> Diagnosis:
    if not path.is_dir() and not path.is_file():
        raise bad_input(f"{path} is neither a report nor a folder", "Give a hunt's report, or its folder.")
    folder = path if path.is_dir() else path.parent
    if path.is_dir() and not own_files(path) and not script_files(path) and (path / "reports").is_dir():
        folder = path / "reports"
    files = [*own_files(folder), *script_files(folder), *([path] if path.is_file() else [])]
    if not files:
        reading = Diagnosis(ours=False)
        reading.show("D", FileLine(str(folder), None, "holds no hunt-* or bug-hunt-* report"), *_log_ends(folder))
        return reading
    newest = max(files, key=lambda each: (written_at(each), each.name))
    chosen = path if path.is_file() else newest
    reading = read_own(chosen) or read_script(chosen)
    last_run = reading.ran_at if chosen == newest and reading.ran_at else written_at(newest)
    if lateness := _lateness(last_run, period, now):
        reading.show("D", FileLine(newest.name, None, f"the newest run {lateness}"), *_log_ends(folder))
    return reading


def read_last(period: float, now: float) -> Diagnosis:
    store, reading = heartbeat(), Diagnosis(ours=True)
    try:
        last = store.read()
    except OSError as error:
        reading.show("D", FileLine(str(store.path), None, f"no hunt can be shown to have run: {error}"))
        return reading
    if (started := number_at(last, "started_at")) is None:
        reading.show("D", FileLine(str(store.path), None, "no hunt has ever run with this home folder"))
        return reading
    report, status = Path(text_at(last, "report")), text_at(last, "status")
    if report.name and (read := read_own(report)):
        reading = read
    elif "ended_at" in last:
        reading.faults.append(f"the last hunt ended as {status}, and its report is missing")
    elif (pid := count_at(last, "pid")) and runs_since(pid, started):
        reading.doubts.append(f"the hunt that started at {iso(started)} is still running")
    else:
        reading.show("D", FileLine(store.path.name, None, f"the hunt that started at {iso(started)} died half-way"))
        reading.fixes["D"] = "Run the hunt again; nothing is bought twice. The scheduler's log may say what ended it."
    reading.ran_at = reading.ran_at or started
    reading.targets = reading.targets or [str(name) for name in last.get("targets") or ()]
    if lateness := _lateness(started, period, now):
        reading.show("D", FileLine(store.path.name, None, f"the last hunt {lateness}"), *_log_ends(store.path.parent))
    return reading


def _lateness(moment: float, period: float, now: float) -> str:
    if now - moment <= period * (1 + SLACK_SHARE):
        return ""
    return f"started at {iso(moment)}, {(now - moment) / 3600:,.1f}h ago; the period is {period / 3600:g}h"


def _log_ends(folder: Path) -> list[FileLine]:
    return [line for path in sorted(folder.glob("*hunt*.log"))[-2:] if path.is_file() for line in lines_of(path)[-1:]]
