"""The times that bound a hunt, as Unix times."""

import re
from datetime import UTC, datetime

from manyeyes.core.problems import bad_input

SECONDS_IN = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_LENGTH = re.compile(r"(?P<number>\d{1,5}(?:\.\d+)?) ?(?P<unit>[mhdw])(?:in|inutes?|ours?|ays?|eeks?)?")


def parse_since(text: str, now: float) -> float:
    length = _LENGTH.fullmatch(text.strip().lower())
    if length:
        seconds = float(length["number"]) * SECONDS_IN[length["unit"]]
        return max(0, now - seconds)
    moment = timestamp(text)
    if moment is None or moment >= now:
        detail = f"--since {text} is neither a length of time nor a past date"
        raise bad_input(detail, "Write it like 12h, 2d, 1w or 2026-12-01.")
    return moment


def timestamp(text: str) -> float | None:
    """None unless the text is an ISO date. One without a zone is in UTC."""
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    if not moment.tzinfo:
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp()
