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
from manyeyes.hunt.report import failures, headline, safe_url
from manyeyes.privacy.redact import Redactor
from manyeyes.report.wording import place_of
from manyeyes.state.locks import exclusive
from manyeyes.state.store import Store

MOST_CHARS = 4_000
MOST_WAIT = 30
ATTEMPTS = 3
_FIX = "Check SLACK_WEBHOOK_URL; make a new webhook if its channel is gone. The next hunt posts this again."


def slack_text(result: Json, mentions: Sequence[str], redactor: Redactor) -> str:
    """Warnings come first, so that no cut can hide them."""

    def safe(text: str, width: int) -> str:
        line = shorten(redactor.shareable(text), width)
        return line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")

    lines = [safe(headline(result), 700), *(safe(line, 300) for line in list(failures(result))[1:5])]
    if result["findings"] and mentions:
        lines.append(" ".join(map(_mention, mentions)))
    lines.append(safe(f"{', '.join(target['target'] for target in result['targets'])}; {result['started_at']}", 300))
    for index, finding in enumerate(result["findings"]):
        label, url = safe(finding["pr"], 100), safe_url(finding["url"])
        words = safe(f"[{finding['severity']}] {finding['title']} ({place_of(finding)})", 250)
        line = f"• {f'<{url}|{label}>' if url else label} {words}"
        if len("\n".join(lines)) + len(line) > MOST_CHARS - 60:
            lines.append(f"and {len(result['findings']) - index} more in the report")
            break
        lines.append(line)
    return "\n".join(lines)[:MOST_CHARS]


def hold(text: str) -> None:
    """Puts a post in the outbox. Raises OSError."""
    with _outbox().update() as outbox:
        outbox["posts"] = [*outbox.get("posts", []), text]


async def flush(http: Http, url: str) -> Problem | None:
    """Sends what waits, oldest first. Raises OSError."""
    if urlsplit(url).scheme != "https" and not is_loopback(url):
        return Problem("bad_config", "SLACK_WEBHOOK_URL is not an https address", fix=_FIX)
    with exclusive(hunt_home() / "sending.lock", wait=120):
        for index, text in enumerate(_outbox().read().get("posts", [])):
            await asyncio.sleep(1 if index else 0)  # Slack takes one a second
            if problem := await _post(http, url, text):
                return problem
            with _outbox().update() as outbox:
                outbox["posts"].remove(text)
    return None


async def _post(http: Http, url: str, text: str) -> Problem | None:
    body = {"text": text, "unfurl_links": False, "unfurl_media": False}
    for attempt in range(1, ATTEMPTS + 1):
        wait: float | None = 0.5 * attempt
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
            code = (
                "rate_limited" if response.status == 429 else "vendor_error" if response.status >= 500 else "bad_config"
            )
            # Slack's errors are single words. Anything longer might repeat the address.
            problem = Problem(
                code,
                f"Slack answered {response.status} {said if re.fullmatch('[a-z_]{1,60}', said) else ''}".strip(),
                fix=_FIX,
            )
            hint = response.headers.get("retry-after", "")
            wait = None if code == "bad_config" else int(hint) if re.fullmatch("[0-9]{1,9}", hint) else wait
        if wait is None or wait > MOST_WAIT or attempt == ATTEMPTS:
            break
        await asyncio.sleep(wait)
    return problem


def _mention(who: str) -> str:
    name = re.sub(r"[^\w^.-]", "", who)
    return f"<!{name}>" if name in ("here", "channel") or name.startswith("subteam^") else f"<@{name}>"


def _outbox() -> Store:
    return Store(hunt_home() / "outbox.json")
