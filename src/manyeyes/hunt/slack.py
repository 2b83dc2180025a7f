"""Sends posts to Slack. One that does not land waits in the outbox for the next hunt."""

import asyncio
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from manyeyes.core.channel import is_loopback
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.drivers.http import Http, NetworkError
from manyeyes.hunt.state import hunt_home
from manyeyes.state.locks import exclusive
from manyeyes.state.store import Store

ATTEMPTS = 3
ATTEMPT_SECONDS = 20
BACKOFF_SECONDS = 0.5  # after the first attempt; it grows by as much with each
MOST_WAIT = 30  # if Slack asks for a longer one, the post waits for the next hunt
LOCK_SECONDS = 120  # for another hunt that is emptying the outbox
_MOST_REPLY_BYTES = 2_000
_PASSING_CODES = ("network", "rate_limited", "vendor_error")
_FIX = "Check SLACK_WEBHOOK_URL; make a new webhook if its channel is gone. The next hunt posts this again."


class _FailedPost(NamedTuple):
    problem: Problem
    retry_after: int | None = None


def hold(text: str, instead_of: str = "") -> str:
    """Puts a post in the outbox, and returns it. Raises OSError."""
    with _outbox().update() as outbox:
        _remove(outbox, instead_of)
        outbox["posts"].append(text)
    return text


async def flush(http: Http, url: str) -> Problem | None:
    """Sends what waits, oldest first. Raises OSError."""
    first_refusal = None
    with exclusive(hunt_home() / "sending.lock", wait=LOCK_SECONDS):
        posts = _outbox().read().get("posts", [])
        for index, text in enumerate(posts):
            if index:
                await asyncio.sleep(1)  # Slack takes one a second
            problem = await send(http, url, text)
            if problem and not refuses_text(problem):
                return problem
            # A text that Slack will never take is dropped too, or it would hold up the later ones.
            if first_refusal is None:
                first_refusal = problem
            with _outbox().update() as outbox:
                _remove(outbox, text)
    return first_refusal


async def send(http: Http, url: str, text: str) -> Problem | None:
    if not _is_private(url):
        return Problem("bad_config", "SLACK_WEBHOOK_URL is not an https address", fix=_FIX)
    attempt = 1
    while True:
        failure = await _post_once(http, url, text)
        if not failure:
            return None
        wait = BACKOFF_SECONDS * attempt if failure.retry_after is None else failure.retry_after
        if failure.problem.code not in _PASSING_CODES or wait > MOST_WAIT or attempt == ATTEMPTS:
            return failure.problem
        await asyncio.sleep(wait)
        attempt += 1


def refuses_text(problem: Problem) -> bool:
    """Whether the text itself is at fault, so that sending it again is of no use."""
    return problem.code == "bad_request"


async def _post_once(http: Http, url: str, text: str) -> _FailedPost | None:
    body = {"text": text, "unfurl_links": False, "unfurl_media": False}
    try:
        async with asyncio.timeout(ATTEMPT_SECONDS), http.stream("POST", url, {}, body) as response:
            data = await response.read(_MOST_REPLY_BYTES)
    except (NetworkError, TimeoutError) as error:
        kind, _, _ = str(error).partition(":")  # the rest might repeat the address
        return _FailedPost(Problem("network", f"Slack cannot be reached: {kind or 'no answer'}", fix=_FIX))

    reply = data.decode("utf-8", "replace").strip()
    if response.status == 200 and reply == "ok":
        return None
    problem = _problem_of(response.status, reply)
    retry_after = response.headers.get("retry-after", "")
    if re.fullmatch("[0-9]{1,9}", retry_after):
        return _FailedPost(problem, int(retry_after))
    return _FailedPost(problem)


def _problem_of(status: int, reply: str) -> Problem:
    detail = f"Slack answered {status}"
    if re.fullmatch("[a-z_]{1,60}", reply):  # anything but one of Slack's error words might repeat the address
        detail += f" {reply}"
    if reply in ("invalid_payload", "no_text"):
        return Problem("bad_request", detail, fix="Read the report instead; Slack does not take this text.")
    if status == 429:
        return Problem("rate_limited", detail, fix=_FIX)
    if status >= 500:
        return Problem("vendor_error", detail, fix=_FIX)
    return Problem("bad_config", detail, fix=_FIX)


def _is_private(url: str) -> bool:
    try:
        return urlsplit(url).scheme == "https" or is_loopback(url)
    except ValueError:
        return False


def _outbox() -> Store:
    return Store(hunt_home() / "outbox.json")


def _remove(outbox: Json, text: str) -> None:
    outbox["posts"] = [post for post in outbox.get("posts", []) if post != text]
