"""Gives a program's failure its code, where the adapter has no rule of its own for it."""

import re
from collections.abc import Mapping

from manyeyes.core.events import Fault
from manyeyes.core.faults import classify
from manyeyes.core.patterns import lazy

NO_MESSAGE = "it failed with no message"
OUT_OF_TURNS = "it reached its limit of turns"

_REJECTED_FLAG = lazy(
    r"(?i)(unknown|unexpected|unrecognized|no such) (option|argument|flag|feature)|provided but not defined"
)
_SERVER_ERROR = lazy(r"(?i)\b(50[023]|529|overloaded)\b")
_CANNOT_RUN_EXIT_CODES = (126, 127)  # a shell's "not executable" and "not found"


def exit_fault(exit_code: int | None, stderr: str) -> Fault:
    """Names a failure from the little that a program left on stderr."""
    for line in stderr.splitlines():
        if _REJECTED_FLAG.search(line):
            return Fault("cli_changed", line.strip())

    message = stderr.strip() or "it ended without a result, and said nothing on stderr"
    detail = f"exit {exit_code}: {message}"
    if exit_code in _CANNOT_RUN_EXIT_CODES:
        return Fault("no_binary", detail)
    return agent_fault(detail)


def agent_fault(detail: str, status: int | None = None) -> Fault:
    """Retryable only for a rate limit or a server's error: anything else that ends a program will end it again."""
    fault = classify(detail, status=status)
    server_failed = fault.code == "vendor_error" and _is_server_error(detail, status)
    return fault._replace(retryable=server_failed or fault.code == "rate_limited")


def _is_server_error(detail: str, status: int | None) -> bool:
    if status is not None and status >= 500:
        return True
    return _SERVER_ERROR.search(detail) is not None


def matching_code(message: str, patterns: Mapping[str, str]) -> str | None:
    """The first problem code whose pattern is found in a program's message."""
    for code, pattern in patterns.items():
        if re.search(pattern, message):
            return code
    return None
