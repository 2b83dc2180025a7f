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


def from_response(status: int, headers: Mapping[str, str], body: str) -> Fault:
    if 300 <= status < 400:
        fix = "Correct the provider's base_url; redirects are not followed, since they would carry the key along."
        return Fault("bad_config", f"HTTP {status}: the server redirects elsewhere", fix=fix)
    message = _message(parse_json(body)) or re.sub(r"<[^<>]{1,200}>", " ", body).strip() or "no message"
    fault = classify(f"HTTP {status}: {message}", status=status, body=body, retry_after=_wait(headers, body))
    if headers.get("x-should-retry") == "false":
        fault = fault._replace(retryable=False)
    return fault._replace(resets_at=_reset(headers, body))


def from_stream(data: Json) -> Fault | None:
    """The error that an object inside a 200 carries, if it is one."""
    flat = ("title" in data and count_at(data, "status")) or ("code" in data and ("message" in data or "msg" in data))
    if not (data.get("error") or data.get("type") == "error" or flat):
        return None
    body = json.dumps(data)
    status = count_at(data, "error", "code") or count_at(data, "status")
    status = status if status and 400 <= status < 600 else None
    fault = classify(
        _message(data) or "an error with no message", status=status, body=body, retry_after=_wait({}, body)
    )
    return fault._replace(resets_at=_reset({}, body))


def _message(data: Any) -> str:
    data = at(data, 0) or data
    paths = (("error", "message"), ("error",), ("message",), ("msg",), ("detail",), ("title",), ("error", "type"))
    return next((message for path in paths if (message := text_at(data, *path))), "")


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    number = r"\d{1,9}(\.\d+)?"
    if re.fullmatch(number, milliseconds := headers.get("retry-after-ms", "")):
        return float(milliseconds) / 1000
    if re.fullmatch(number, hint := headers.get("retry-after", "")):
        return float(hint)
    if hint:
        from email.utils import mktime_tz, parsedate_tz

        with contextlib.suppress(ValueError, OverflowError):  # a date that no calendar has
            if date := parsedate_tz(hint):
                return max(0, mktime_tz(date) - time.time())
    delay = re.search(rf'"retryDelay": ?"({number})s"', body)
    return float(delay[1]) if delay else None


def _reset(headers: Mapping[str, str], body: str) -> float | None:
    """When an allowance comes back, if the vendor says so."""
    found = re.search(r'(?i)(?:ratelimit-reset|resets_?at)"?: ?"?(\d{10})(\d{3})?\b', f"{body} {_pairs(headers)}")
    if found:
        return float(found[1])
    if re.search(r'"quotaId": ?"[\w-]*PerDay', body):
        # Google's day ends at midnight Pacific: 08:00 UTC, or an hour sooner in summer.
        return (time.time() - 8 * 3600) // 86400 * 86400 + 86400 + 8 * 3600
    return None


def _pairs(headers: Mapping[str, str]) -> str:
    return " ".join(f"{name}: {value}" for name, value in headers.items())
