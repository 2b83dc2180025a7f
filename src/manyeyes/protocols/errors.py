"""Error bodies of every shape, and the headers that say how long to wait."""

import contextlib
import json
import re
import time
from collections.abc import Mapping
from typing import Any

from manyeyes.core.events import Fault
from manyeyes.core.faults import classify
from manyeyes.core.lookup import Json, at, count_at, parse_json, text_at

_NUMBER = r"\d{1,9}(\.\d+)?"
_HTML_TAG = r"<[^<>]{1,200}>"
_RESET_TIME = r'(?i)(?:ratelimit-reset|resets_?at)"?: ?"?(\d{10})(\d{3})?\b'
_DAILY_QUOTA = r'"quotaId": ?"[\w-]*PerDay'
_MESSAGE_PATHS = (("error", "message"), ("error",), ("message",), ("msg",), ("detail",), ("title",), ("error", "type"))

DAY = 86_400  # seconds
GOOGLE_MIDNIGHT = 8 * 3_600  # Google's day ends at midnight Pacific: 08:00 UTC, or an hour sooner in summer


def from_response(status: int, headers: Mapping[str, str], body: str) -> Fault:
    if 300 <= status < 400:
        fix = "Correct the provider's base_url; redirects are not followed, since they would carry the key along."
        return Fault("bad_config", f"HTTP {status}: the server redirects elsewhere", fix=fix)

    message = _message(parse_json(body))
    if not message:
        message = re.sub(_HTML_TAG, " ", body).strip() or "no message"
    wait = _seconds_to_wait(headers, body)
    fault = classify(f"HTTP {status}: {message}", status=status, body=body, retry_after=wait)
    if headers.get("x-should-retry") == "false":
        fault = fault._replace(retryable=False)
    return fault._replace(resets_at=_reset_time(headers, body))


def from_stream(data: Json) -> Fault | None:
    """The error that an object inside a 200 carries, if it is one."""
    if not _is_error(data):
        return None
    status = count_at(data, "error", "code") or count_at(data, "status")
    if status not in range(400, 600):
        status = None
    body = json.dumps(data)
    message = _message(data) or "an error with no message"
    wait = _seconds_to_wait({}, body)
    fault = classify(message, status=status, body=body, retry_after=wait)
    return fault._replace(resets_at=_reset_time({}, body))


def _is_error(data: Json) -> bool:
    if data.get("error") or data.get("type") == "error":
        return True
    if "title" in data and count_at(data, "status"):
        return True
    has_message = "message" in data or "msg" in data
    return "code" in data and has_message


def _message(data: Any) -> str:
    data = at(data, 0) or data  # some vendors wrap the error in a list
    for path in _MESSAGE_PATHS:
        message = text_at(data, *path)
        if message:
            return message
    return ""


def _seconds_to_wait(headers: Mapping[str, str], body: str) -> float | None:
    milliseconds = headers.get("retry-after-ms", "")
    if re.fullmatch(_NUMBER, milliseconds):
        return float(milliseconds) / 1000

    retry_after = headers.get("retry-after", "")
    if re.fullmatch(_NUMBER, retry_after):
        return float(retry_after)
    if retry_after:
        from email.utils import mktime_tz, parsedate_tz

        with contextlib.suppress(ValueError, OverflowError):  # a date that no calendar has
            date = parsedate_tz(retry_after)
            if date:
                return max(0, mktime_tz(date) - time.time())

    delay = re.search(rf'"retryDelay": ?"({_NUMBER})s"', body)
    return float(delay[1]) if delay else None


def _reset_time(headers: Mapping[str, str], body: str) -> float | None:
    """When an allowance comes back, if the vendor says so."""
    header_text = " ".join(f"{name}: {value}" for name, value in headers.items())
    stated = re.search(_RESET_TIME, f"{body} {header_text}")
    if stated:
        return float(stated[1])
    if re.search(_DAILY_QUOTA, body):
        today = (time.time() - GOOGLE_MIDNIGHT) // DAY
        return (today + 1) * DAY + GOOGLE_MIDNIGHT
    return None
