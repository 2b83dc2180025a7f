"""Gives a vendor's error a problem code. Its words count before its status, since vendors use statuses differently."""

import re

from manyeyes.core.events import Fault

# The first match wins, so the order matters: "exceeded your current quota" may be a per-minute limit.
_CODE_BY_WORDS = (
    (
        "too_long",
        r"prompt is too long|maximum number of tokens allowed|maximum context length|context_length_exceeded"
        r"|reduce the length of the input|exceeded model token limit|exceed_context_size|input_too_large"
        r"|(exceeds|greater than) the (available )?context|request_too_large|\"code\": ?\"?1261\b",
    ),
    (
        "quota",
        r"quotaid\": ?\"[\w-]*perday|free-models-per-day|daily (quota|limit)|insufficient[_ ](quota|balance|credits)"
        r"|credit[_ ]balance|billing_(not_active|error)|spend_limit|usage[_ ]limit|reached your specified"
        r"|credits are depleted|all available credits|(any|no|more|out of) credits|exceeded_current_quota"
        r"|hit your [\w -]{0,20}limit|quota reached|freeusagelimit|\"code\": ?\"?(1113|1304|1308|1309|1310)\b",
    ),
    (
        "rate_limited",
        r"perminute|rate[_ -]?limit|slow_down|too many requests|in_flight_budget|request limit reached"
        r"|\"code\": ?\"?(1302|1303|1305|1312)\b",
    ),
    ("quota", r"quota exceeded|exceeded your current quota"),
    (
        "refused",
        r"invalid_prompt|(bio|cyber|content)_policy|content_filter|moderation|safeguards flagged|was flagged"
        r"|\"code\": ?\"?1301\b",
    ),
    ("not_logged_in", r"not (logged|signed) in|missing bearer"),
    (
        "auth",
        r"api[_ -]key[_ ](not valid|invalid|expired)|(invalid|incorrect)[_ ](x-)?api[_ -]key"
        r"|authentication_(error|failed)"
        r"|authorization failed|access_token_type_unsupported|not scoped to a workspace|\"code\": ?\"?100[0-4]\b",
    ),
    (
        "unknown_model",
        r"model_not_found|no longer available|not found for (api version|account)|unavailable for free|end of life"
        r"|model\b.{0,80}(not exist|not found|not supported when)|(unknown|invalid|unsupported) model"
        r"|no endpoints found"
        r"|not a valid model|issue with the selected model|\"code\": ?\"?1211\b",
    ),
    ("vendor_error", r"overloaded|server_error|server_shutting_down|high demand|api_error\""),
    (
        "network",
        r"connection (refused|reset|failed|error)|econn(refused|reset)|enotfound|fetch failed|unable to connect",
    ),
)
_CODE_BY_STATUS = {
    400: "bad_request",
    401: "auth",
    402: "quota",
    403: "auth",
    404: "unknown_model",
    410: "unknown_model",
    413: "too_long",
    422: "bad_request",
    429: "rate_limited",
}
_STATUS_IN_TEXT = r"(?:status|http|error|code|rejected|unauthorized)\W{0,4}([45]\d\d)\b"
_MOST_CHARACTERS_READ = 20_000


def classify(detail: str, *, status: int | None = None, body: str = "", retry_after: float | None = None) -> Fault:
    """`detail` is the message for people, and `body` is whatever else the vendor sent."""
    text = f"{detail}\n{body}"[:_MOST_CHARACTERS_READ].lower()
    if status is None:
        status = _status_in(text)

    code = _code_for(text, status)
    if status == 402 and retry_after is not None:
        code = "rate_limited"  # OpenRouter's budget for calls in flight
    return Fault(code, detail, retryable=_is_retryable(code, status), retry_after=retry_after)


def _status_in(text: str) -> int | None:
    found = re.search(_STATUS_IN_TEXT, text)
    if not found:
        return None
    return int(found[1])


def _code_for(text: str, status: int | None) -> str:
    for code, pattern in _CODE_BY_WORDS:
        if re.search(pattern, text):
            return code
    if status in _CODE_BY_STATUS:
        return _CODE_BY_STATUS[status]
    return "vendor_error"


def _is_retryable(code: str, status: int | None) -> bool:
    if code == "rate_limited":
        return True
    if code not in ("vendor_error", "network"):
        return False
    if status is None or status in (408, 409):
        return True
    # After a 504 the vendor may still be working on the call, and billing it.
    return status >= 500 and status not in (501, 504)
