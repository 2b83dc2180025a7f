"""The time in a file's name."""

import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

_STAMP = re.compile(
    r"(?<!\d)(?:(?P<date>20\d\d[-_.]?[01]\d[-_.]?[0-3]\d)"
    r"(?:[-T_ .]{0,2}(?P<hour>[0-2]\d)[-_:.h]?(?P<minute>[0-5]\d)(?:[-_:.m]?(?P<second>[0-5]\d)(?:[-.,]\d{3,9})?)?"
    r"(?:[-_ ]?(?P<utc>Z|UTC)|(?P<offset>[+-][01]\d:?[0-5]\d))?)?|(?P<epoch>1\d{9})(?:\d{3})?)(?!\d)",
    re.IGNORECASE,
)
DAY = 86_400


class Stamp(NamedTuple):
    before: str  # the name up to the stamp
    moment: float


def stamp_of(path: Path) -> Stamp | None:
    """Local time, unless it names a zone. The name outranks the file's date, which copying resets."""
    if not (every := list(_STAMP.finditer(path.name))):
        return None
    found = every[-1]  # a lane may be named after a dated model
    before = path.name[: found.start()].rstrip("-_. ")
    if found["epoch"]:
        return Stamp(before, float(found["epoch"]))
    day, clock = re.sub(r"\D", "", found["date"]), (found[part] or "00" for part in ("hour", "minute", "second"))
    try:
        moment = datetime.fromisoformat(f"{day}T{''.join(clock)}{'Z' if found['utc'] else found['offset'] or ''}")
    except ValueError:
        return None
    start = moment.timestamp()
    if found["hour"]:
        return Stamp(before, start)
    written = path.stat().st_mtime
    return Stamp(before, written if start <= written < start + DAY else start + DAY / 2)


def written_at(path: Path) -> float:
    return stamp.moment if (stamp := stamp_of(path)) else path.stat().st_mtime
