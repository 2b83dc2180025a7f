"""`hunt check`: read the files, recount, and say what is wrong. It writes nothing."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, StopError, bad_input
from manyeyes.core.stamps import iso
from manyeyes.core.wording import count, shorten
from manyeyes.drivers.http import Http
from manyeyes.engine.context import load_context
from manyeyes.forges.github.client import GitHub, api_url_in
from manyeyes.hunt.check.diagnosis import BUCKETS, Diagnosis, FileLine
from manyeyes.hunt.check.find import read_last, read_path
from manyeyes.hunt.check.next_step import next_step
from manyeyes.hunt.check.recount import failed_row, recount, whose_limit
from manyeyes.hunt.check.screen import show
from manyeyes.hunt.discovery import parse_since, parse_target
from manyeyes.record.console import Console

USUAL_WINDOW = 2 * 86_400
MOST_LINES = 8  # for each bucket


class HuntCheckOptions(NamedTuple):
    path: Path | None
    repos: Sequence[str]
    since: str | None
    period: str
    channels: Path | None


async def check_hunt(question: HuntCheckOptions, console: Console) -> tuple[Json, Exit]:
    now = time.time()
    period = _seconds(question.period, now)
    try:
        reading = read_path(question.path.expanduser(), period, now) if question.path else read_last(period, now)
    except OSError as error:
        raise bad_input(f"cannot read {error.filename}: {error.strerror}", "Check its permissions.") from None
    reading.targets = list(dict.fromkeys(parse_target(name).name for name in question.repos)) or reading.targets
    until = reading.ran_at or now
    if question.since:
        reading.since, reading.starts = parse_since(question.since, until), {}
    counts, limit = await _recount(reading, until, question.channels, console)
    _compare(reading, counts)
    wrong = bool(reading.evidence or reading.faults)
    result = {
        "schema": 1,
        "verdict": "wrong" if wrong else "cannot_tell" if reading.doubts else "right",
        "buckets": [name for name in BUCKETS if name in reading.evidence],
        "report": reading.report and str(reading.report.absolute()),
        "ran_at": reading.ran_at and iso(reading.ran_at),
        "reported_prs": reading.prs,
        "evidence": _evidence(reading, console),
        "faults": reading.faults,
        "doubts": reading.doubts,
        "lane_files": reading.sizes,
        "recount": {"merged": _total(counts), "window_assumed": reading.since is None, "targets": counts},
        "rate_limit": limit,
        "next_step": next_step(reading, counts)._asdict(),
    }
    show(result, console)
    # A watchdog must not bark at a hunt that is under way, or because GitHub is down at this moment.
    return result, Exit.FAILED if wrong else Exit.INCONCLUSIVE if reading.doubts and question.path else Exit.DONE


def _seconds(period: str, now: float) -> float:
    try:
        seconds = now - parse_since(period, now) if period.strip()[-1:].islower() else 0
    except StopError:
        seconds = 0
    if seconds <= 0:
        raise bad_input(f"--period {period} is not a length of time", "Write it like 12h, 24h or 1w.")
    return seconds


async def _recount(
    reading: Diagnosis, until: float, channels: Path | None, console: Console
) -> tuple[list[Json], str | None]:
    since = until - USUAL_WINDOW if reading.since is None else reading.since
    starts = {name: reading.starts.get(name, since) for name in reading.targets}
    try:
        context = load_context(channels, console)
        async with Http() as http:
            github = GitHub(http, api_url_in(context.machine.environ), context.github_token, max_wait=0)
            counts = [await recount(github, name, start, until) for name, start in starts.items()]
            messages = [line.text for line in (*reading.evidence.get("A", []), *reading.hints)]
            messages += [row["error"]["detail"] for row in counts if row["error"]]
            return counts, await whose_limit(github, bool(context.github_token), messages)
    except StopError as stop:  # broken settings may be the very reason that the hunt failed
        reading.doubts.append(str(stop))
        return [failed_row(name, start, stop.problems[0]) for name, start in starts.items()], None


def _compare(reading: Diagnosis, counts: Sequence[Json]) -> None:
    total, at_least = _total(counts), sum(row["merged"] or 0 for row in counts)
    if total is None and reading.ran_at:
        reading.doubts.append("the recount failed" if counts else "no repository is named, so nothing was recounted")
    if reading.ours:
        for row in counts:
            name, merged = row["target"], row["merged"] or 0
            # A pull into a local repository brings commits with earlier dates; the next hunt takes them.
            comparable = name in reading.listed and name in reading.starts and not Path(name).is_absolute()
            if comparable and merged > reading.listed[name]:
                reading.show("A", FileLine("recount", None, f"{name}: {merged} merged, {reading.listed[name]} listed"))
        return
    borne_out = bool(total) and total == reading.prs  # two zeros would agree on any window that is too short
    if reading.since is None and reading.report and not borne_out:
        reading.doubts.append("the report names no window, so 2d is assumed")
    short = reading.prs is not None and at_least > reading.prs and (reading.since is not None or not reading.prs)
    if short:
        reading.show(
            "A", *reading.prs_line, FileLine("recount", None, f"{count(at_least, 'PR')} merged in that window")
        )
    if short or "A" in reading.evidence or (not reading.prs and total != 0):
        reading.show("A", *(reading.prs_line if reading.hints else ()), *reading.hints)
    if total is not None and reading.prs is not None and total < reading.prs:
        reading.doubts.append("the recount is lower than the report's, so the repositories or the window differ")


def _total(counts: Sequence[Json]) -> int | None:
    return sum(row["merged"] for row in counts) if counts and not any(row["error"] for row in counts) else None


def _evidence(reading: Diagnosis, console: Console) -> list[Json]:
    """Redacted before it is cut, since half a secret would not be recognised."""
    return [
        {"bucket": name, "file": line.file, "line": line.number}
        | {"text": shorten(console.redactor.shareable(line.text), 400)}
        for name in BUCKETS
        for line in reading.evidence.get(name, [])[:MOST_LINES]
    ]
