"""The post to Slack. One that does not land waits in the outbox for the next hunt."""

import asyncio
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from manyeyes.core.channel import is_loopback
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem
from manyeyes.core.wording import shorten
from manyeyes.drivers.http import Http, NetworkError
from manyeyes.hunt.ledger import hunt_home
from manyeyes.hunt.report import failures, headline, place_of, safe_url
from manyeyes.privacy.redact import Redactor
from manyeyes.state.locks import exclusive
from manyeyes.state.store import Store

MOST_CHARS = 4_000
MOST_TROUBLES = 5
MOST_WAIT = 30
ATTEMPTS = 3
_FIX = "Check SLACK_WEBHOOK_URL; make a new webhook if its channel is gone. The next hunt posts this again."


def slack_text(result: Json, mentions: Sequence[str], redactor: Redactor) -> str:
    """Warnings come first, so that no cut can hide them."""

    def safe(text: str, width: int) -> str:
        line = shorten(redactor.shareable(text), width)
        line = line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return line if len(line) <= width else re.sub(r"&\w*$", "", line[: width - 3]) + "..."

    troubles = list(failures(result))
    lines = [safe(headline(result), 700), *(safe(line, 300) for line in troubles[1:MOST_TROUBLES])]
    if len(troubles) > MOST_TROUBLES:
        lines.append(f"and {len(troubles) - MOST_TROUBLES} more problems in the report")
    if result["findings"] and mentions:
        lines.append(" ".join(map(_mention, mentions)))
    facts = [", ".join(target["target"] for target in result["targets"]), result["report"] or result["started_at"]]
    lines.append("; ".join(safe(fact, 200) for fact in facts if fact))
    for index, finding in enumerate(result["findings"]):
        label, url = safe(finding["pr"], 100), safe_url(finding["url"])
        words = safe(f"[{finding['severity']}] {finding['title']} ({place_of(finding)})", 250)
        line = f"• {f'<{url}|{label}>' if url else label} {words}"
        if len("\n".join(lines)) + len(line) > MOST_CHARS - 60:
            lines.append(f"and {len(result['findings']) - index} more in the report")
            break
        lines.append(line)
    return "\n".join(lines)[:MOST_CHARS]


def hold(text: str, instead_of: str = "") -> str:
    """Puts a post in the outbox. Raises OSError."""
    with _outbox().update() as outbox:
        outbox["posts"] = [*(post for post in outbox.get("posts", []) if post != instead_of), text]
    return text


async def flush(http: Http, url: str) -> Problem | None:
    """Sends what waits, oldest first. Raises OSError."""
    refused = None
    with exclusive(hunt_home() / "sending.lock", wait=120):
        for index, text in enumerate(_outbox().read().get("posts", [])):
            await asyncio.sleep(1 if index else 0)  # Slack takes one a second
            if (problem := await send(http, url, text)) and problem.code != "bad_request":
                return problem
            refused = refused or problem  # a text that Slack will never take must not hold up the later ones
            with _outbox().update() as outbox:
                outbox["posts"] = [post for post in outbox.get("posts", []) if post != text]
    return refused


def _is_private(url: str) -> bool:
    try:
        return urlsplit(url).scheme == "https" or is_loopback(url)
    except ValueError:
        return False


async def send(http: Http, url: str, text: str) -> Problem | None:
    if not _is_private(url):
        return Problem("bad_config", "SLACK_WEBHOOK_URL is not an https address", fix=_FIX)
    body = {"text": text, "unfurl_links": False, "unfurl_media": False}
    for attempt in range(1, ATTEMPTS + 1):
        wait = 0.5 * attempt
        try:
            async with asyncio.timeout(20), http.stream("POST", url, {}, body) as response:
                said = (await response.read(2_000)).decode("utf-8", "replace").strip()
        except (NetworkError, TimeoutError) as error:
            problem = Problem(
                "network", f"Slack cannot be reached: {str(error).partition(':')[0] or 'no answer'}", fix=_FIX
            )
        else:
            if response.status == 200 and said == "ok":
                return None
            problem, hint = _refusal(response.status, said), response.headers.get("retry-after", "")
            if problem.code not in ("rate_limited", "vendor_error"):
                break
            wait = int(hint) if re.fullmatch("[0-9]{1,9}", hint) else wait
        if wait > MOST_WAIT or attempt == ATTEMPTS:
            break
        await asyncio.sleep(wait)
    return problem


def _refusal(status: int, said: str) -> Problem:
    word = said if re.fullmatch("[a-z_]{1,60}", said) else ""  # anything longer might repeat the address
    detail = f"Slack answered {status} {word}".strip()
    if word in ("invalid_payload", "no_text"):
        return Problem("bad_request", detail, fix="Read the report instead; Slack does not take this text.")
    code = "rate_limited" if status == 429 else "vendor_error" if status >= 500 else "bad_config"
    return Problem(code, detail, fix=_FIX)


def _mention(who: str) -> str:
    name = re.sub(r"[^\w^.-]", "", who)
    return f"<!{name}>" if name in ("here", "channel") or name.startswith("subteam^") else f"<@{name}>"


def _outbox() -> Store:
    return Store(hunt_home() / "outbox.json")
