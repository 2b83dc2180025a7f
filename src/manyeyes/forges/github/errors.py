"""GitHub's failures, each with a code and a fix."""

from manyeyes.core.lookup import at, text_at
from manyeyes.core.problems import Exit, Problem, StopError
from manyeyes.core.wording import duration, shorten
from manyeyes.forges.github.response import GitHubResponse

_MOST_MESSAGE_CHARS = 300


class GitHubError(StopError):
    """`code` is rate_limited, auth, not_found, vendor_error, network or bad_request.

    `status` is the HTTP status, if GitHub refused the request with one, and `message` is what GitHub said.
    """

    def __init__(self, code: str, detail: str, fix: str, status: int | None = None, message: str = "") -> None:
        super().__init__(Exit.USAGE, Problem(code, detail, fix=fix))
        self.code = code
        self.status = status
        self.message = message


def unexpected(what: str) -> GitHubError:
    """For an answer that GitHub would not give, such as a proxy's login page."""
    fix = "Check GITHUB_API_URL (for GitHub Enterprise, https://HOST/api/v3) and the proxy."
    return GitHubError("vendor_error", f"GitHub's answer is not {what}", fix)


def refused(call: str, response: GitHubResponse, token: str) -> GitHubError:
    """For an answer with a failing status. `call` is the request's method and path."""
    message = _message(response)
    if token:
        message = message.replace(token, "[REDACTED:TOKEN]")
    message = shorten(message, _MOST_MESSAGE_CHARS)

    detail = f"GitHub answered {response.status} to {call}: {message}".removesuffix(": ")
    code, fix = _code_and_fix(response, has_token=bool(token))
    return GitHubError(code, detail, fix, response.status, message)


def _message(response: GitHubResponse) -> str:
    """GitHub's message, followed by those of the single errors that it lists."""
    body = response.json
    parts = [text_at(body, "message")]
    errors = at(body, "errors")
    if isinstance(errors, list):
        for error in errors:
            parts.append(text_at(error) or text_at(error, "message") or text_at(error, "code"))
    return "; ".join(part for part in parts if part)


def _code_and_fix(response: GitHubResponse, *, has_token: bool) -> tuple[str, str]:
    wait = response.rate_limit_wait()
    if wait:
        fix = f"Try again in {duration(wait)}."
        if not has_token:
            fix += " With GITHUB_TOKEN or GH_TOKEN set, the limit is higher."
        return "rate_limited", fix

    access_fix = "Check that the token may use this repository." if has_token else "Set GITHUB_TOKEN or GH_TOKEN."
    status = response.status
    if status == 401:
        return "auth", "Put a valid token in GITHUB_TOKEN or GH_TOKEN; `gh auth token` prints one."
    if status == 403:
        return "auth", f"{access_fix} It needs the permissions for pull requests and contents."
    if status in (404, 410):
        return "not_found", f"Check the name and the number. If it is private: {access_fix}"
    if status >= 500:
        return "vendor_error", "Try again later; see www.githubstatus.com if it lasts."
    return "bad_request", "See GitHub's message."
