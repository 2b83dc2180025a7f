"""Each protocol's way of saying no."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.script import ReceivedRequest, ScriptedReply

FailureKind = Literal["auth", "quota", "rate_limited", "unknown_model", "server"]

_WORTH_A_RETRY = ("rate_limited", "server")
_OVER_QUOTA = "You exceeded your current quota, please check your plan and billing details."


def _openai(status: int, kind: str, code: str | None, message: str) -> ScriptedReply:
    error = {"message": message, "type": kind, "param": None, "code": code}
    return ScriptedReply(status=status, body={"error": error})


def _anthropic(status: int, kind: str, message: str) -> ScriptedReply:
    error = {"type": kind, "message": message}
    return ScriptedReply(status=status, body={"type": "error", "error": error, "request_id": "req_1"})


def _gemini(status: int, name: str, message: str, *details: Json) -> ScriptedReply:
    error = {"code": status, "message": message, "status": name, "details": list(details)}
    return ScriptedReply(status=status, body={"error": error})


def _google_limit(period: str) -> ScriptedReply:
    violation = {"quotaId": f"GenerateRequests{period}PerProjectPerModel-FreeTier"}
    limit = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}
    wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "0s"}
    return _gemini(429, "RESOURCE_EXHAUSTED", _OVER_QUOTA, limit, wait)


def _ollama(status: int, message: str) -> ScriptedReply:
    return ScriptedReply(status=status, body={"error": message})


_OPENAI = {
    "auth": _openai(401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided."),
    "quota": _openai(429, "insufficient_quota", "insufficient_quota", _OVER_QUOTA),
    "rate_limited": _openai(429, "requests", "rate_limit_exceeded", "Rate limit reached for requests per min (RPM)."),
    "unknown_model": _openai(404, "invalid_request_error", "model_not_found", "The model does not exist."),
    "server": _openai(500, "server_error", None, "The server had an error while processing your request."),
}
_ERRORS = {
    "openai-chat": _OPENAI,
    "openai-responses": _OPENAI,
    "anthropic": {
        "auth": _anthropic(401, "authentication_error", "invalid x-api-key"),
        "quota": _anthropic(400, "invalid_request_error", "Your credit balance is too low to access the API."),
        "rate_limited": _anthropic(429, "rate_limit_error", "This request would exceed your rate limit."),
        "unknown_model": _anthropic(404, "not_found_error", "model: not found"),
        "server": _anthropic(529, "overloaded_error", "Overloaded"),
    },
    "gemini": {
        "auth": _gemini(400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
        "quota": _google_limit("PerDay"),
        "rate_limited": _google_limit("PerMinute"),
        "unknown_model": _gemini(404, "NOT_FOUND", "The model is not found for API version v1beta."),
        "server": _gemini(503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
    },
    "ollama": {
        "auth": _ollama(401, "unauthorized"),
        "quota": _ollama(429, "you have reached your weekly usage limit"),
        "rate_limited": _ollama(429, "too many concurrent requests"),
        "unknown_model": _ollama(404, "model not found"),
        "server": _ollama(500, "model runner has unexpectedly stopped"),
    },
}


def failure(kind: FailureKind) -> Callable[[ReceivedRequest], ScriptedReply]:
    """The error in the protocol of whichever request draws it. A retry is invited at once, to keep tests quick."""
    if kind not in _OPENAI:
        raise ValueError(f"no failure is called {kind!r}; choose from {', '.join(_OPENAI)}")

    def reply(request: ReceivedRequest) -> ScriptedReply:
        errors = _ERRORS.get(request.protocol, _OPENAI)
        if kind in _WORTH_A_RETRY:
            return replace(errors[kind], headers={"retry-after": "0"})
        return errors[kind]

    return reply
