"""A client for GitHub's REST API. It talks to one origin only, so that the token goes nowhere else."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from manyeyes.core.channel import is_loopback
from manyeyes.core.held import bare
from manyeyes.core.lookup import Json, at, objects_at, parse_json, text_at
from manyeyes.core.problems import Exit, Problem, StopError, bad_config
from manyeyes.core.wording import duration, shorten
from manyeyes.documents.limits import MOST_INPUT
from manyeyes.drivers.http import Http, NetworkError
from manyeyes.workspace.blobs import too_large

API_URL = "https://api.github.com"
JSON, DIFF = "application/vnd.github+json", "application/vnd.github.diff"
MOST_REDIRECTS = 3
BURST_SECONDS = 60  # GitHub's advice for a limit that names no time

_NEXT = re.compile(r'<([^>]+)>\s*;\s*rel="next"')
_LATER = "Try again later; see www.githubstatus.com if it lasts."


class GitHubResponse(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def json(self) -> Any:
        return parse_json(self.body.decode("utf-8", "replace"))


class GitHubError(StopError):
    """`code` is rate_limited, auth, not_found, vendor_error, network or bad_request."""

    def __init__(self, code: str, detail: str, fix: str, answer: GitHubResponse | None = None) -> None:
        super().__init__(Exit.USAGE, Problem(code, detail, fix=fix))
        self.code, self.status = code, answer.status if answer else None


def api_url_in(environ: Mapping[str, str]) -> str:
    return bare(environ.get("GITHUB_API_URL", "")) or API_URL


def unexpected(what: str) -> GitHubError:
    fix = "Check GITHUB_API_URL (for GitHub Enterprise, https://HOST/api/v3) and the proxy."
    return GitHubError("vendor_error", f"GitHub's answer is not {what}", fix)


class GitHub:
    def __init__(self, http: Http, api_url: str = API_URL, token: str = "", *, max_wait: float = 30) -> None:
        self._http, self.api_url, self._token = http, api_url.rstrip("/"), token
        self.max_wait = max_wait  # in all, for the rate limits that one request meets
        self.seconds: float = 60  # for one exchange
        self.pauses: tuple[float, ...] = (0.5, 2)  # before each further attempt
        if not _origin(api_url) or urlsplit(api_url).username:
            raise bad_config("GITHUB_API_URL is not a plain http(s) URL", f"Set it like {API_URL}, or unset it.")
        if token and urlsplit(api_url).scheme != "https" and not is_loopback(api_url):
            raise bad_config("GITHUB_API_URL is plain http, which would expose the token", "Use https.")

    async def get(self, path: str) -> Json:
        if not isinstance(found := (await self.request("GET", path)).json, dict):
            raise unexpected("a JSON object")
        return found

    async def pages(self, path: str) -> AsyncIterator[Json]:
        """Every row of a list. A page is fetched only once its rows are wanted."""
        url = self.api_url + path + ("" if "per_page=" in path else f"{'&' if '?' in path else '?'}per_page=100")
        seen = set()
        while url not in seen:
            seen.add(url)
            answer = await self._request("GET", url, None, JSON)
            if not isinstance(rows := answer.json, list):
                raise unexpected("a JSON list")
            for row in objects_at(rows):
                yield row
            if not (link := _NEXT.search(answer.headers.get("link", ""))):
                return
            url = link[1]
        raise unexpected("a list that ends")

    async def request(self, method: str, path: str, body: Any = None, *, accept: str = JSON) -> GitHubResponse:
        """A successful answer, or GitHubError. A write that may have arrived is not sent again."""
        return await self._request(method, self.api_url + path, body, accept)

    async def _request(self, method: str, url: str, body: Any, accept: str) -> GitHubResponse:
        pauses, patience = list(self.pauses), self.max_wait
        while True:
            try:
                answer = await self._follow(method, url, body, accept)
            except NetworkError as error:
                if not pauses or (error.sent and method != "GET"):
                    detail = f"cannot reach {self.api_url}: {error}"
                    raise GitHubError(
                        "network", detail, "Check the connection, the proxy and GITHUB_API_URL."
                    ) from None
                await asyncio.sleep(pauses.pop(0))
                continue
            if answer.status < 300:
                return answer
            if (wait := _limited_for(answer)) and wait <= patience:
                patience -= wait
                await asyncio.sleep(wait)
            elif answer.status >= 500 and method == "GET" and pauses:
                await asyncio.sleep(pauses.pop(0))
            else:
                raise self._error(f"{method} {urlsplit(url).path}", answer)

    async def _follow(self, method: str, url: str, body: Any, accept: str) -> GitHubResponse:
        """A renamed repository answers with a redirect."""
        headers = {"accept": accept, "x-github-api-version": "2022-11-28"}
        headers |= {"authorization": f"Bearer {self._token}"} if self._token else {}
        for _ in range(MOST_REDIRECTS + 1):
            if _origin(url) != _origin(self.api_url):
                raise unexpected(f"usable: it points away from {self.api_url}")
            try:
                async with asyncio.timeout(self.seconds), self._http.stream(method, url, headers, body) as response:
                    answer = GitHubResponse(response.status, response.headers, await response.read(MOST_INPUT))
            except TimeoutError:
                raise NetworkError(f"no whole answer within {duration(self.seconds)}", sent=True) from None
            if len(answer.body) > MOST_INPUT:
                raise too_large("GitHub's answer")
            if answer.status not in (301, 302, 307, 308) or not (url := answer.headers.get("location", "")):
                return answer
            url = urljoin(self.api_url, url) if re.match(r"/[^/]", url) else url
        raise unexpected("usable: it redirects in a circle")

    def _error(self, call: str, answer: GitHubResponse) -> GitHubError:
        rows = found if isinstance(found := at(answer.json, "errors"), list) else []
        errors = [text_at(row) or text_at(row, "message") or text_at(row, "code") for row in rows]
        said = "; ".join(filter(None, [text_at(answer.json, "message"), *errors]))
        said = shorten(said.replace(self._token, "[REDACTED:TOKEN]") if self._token else said, 300)
        access = "Check that the token may use this repository." if self._token else "Set GITHUB_TOKEN or GH_TOKEN."
        if wait := _limited_for(answer):
            more = "" if self._token else " With GITHUB_TOKEN or GH_TOKEN set, the limit is higher."
            code, fix = "rate_limited", f"Try again in {duration(wait)}.{more}"
        elif answer.status == 401:
            code, fix = "auth", "Put a valid token in GITHUB_TOKEN or GH_TOKEN; `gh auth token` prints one."
        elif answer.status == 403:
            code, fix = "auth", f"{access} It needs the permissions for pull requests and contents."
        elif answer.status in (404, 410):
            code, fix = "not_found", f"Check the name and the number. If it is private: {access}"
        else:
            code, fix = ("vendor_error", _LATER) if answer.status >= 500 else ("bad_request", "See GitHub's message.")
        return GitHubError(code, f"GitHub answered {answer.status} to {call}: {said}".removesuffix(": "), fix, answer)


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        usual = {"http": 80, "https": 443}.get(parts.scheme)
        return (parts.scheme, parts.hostname, parts.port or usual) if parts.hostname and usual else None
    except ValueError:
        return None


def _limited_for(answer: GitHubResponse) -> float:
    """Seconds until a rate limit ends, or 0 if this is none. A 403 may be a limit or a lack of permission."""
    if answer.status not in (403, 429):
        return 0
    after, reset = (answer.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if re.fullmatch(r"[0-9]{1,12}", after):
        return max(1, int(after))
    if answer.headers.get("x-ratelimit-remaining") == "0":
        return max(1, int(reset) - time.time()) if re.fullmatch(r"[0-9]{1,12}", reset) else BURST_SECONDS
    return BURST_SECONDS if answer.status == 429 or "rate limit" in text_at(answer.json, "message").lower() else 0
