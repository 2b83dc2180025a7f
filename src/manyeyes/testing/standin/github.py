"""A stand-in for GitHub's REST API on loopback, with its documented paging, rate limit and size limits."""

import hashlib
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl, urlencode

from manyeyes.core.lookup import Json, objects_at, text_at
from manyeyes.testing.standin.github_pull import Sides, StandInPull
from manyeyes.testing.standin.script import ReceivedRequest, Scripted, ScriptedReply, resolve
from manyeyes.testing.standin.vendor import StandIn

MOST_DIFF_FILES, MOST_DIFF_LINES, MOST_LISTED_FILES = 300, 20_000, 3000

_PULLS = re.compile(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(/pulls(?:/(\d+)(?:/(files|reviews|comments))?)?)")
_STATES = {"COMMENT": "COMMENTED", "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "": "PENDING"}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None, **fields: Any) -> ScriptedReply:
    return ScriptedReply(
        status=status, headers=headers or {}, body={"message": message, "status": str(status), **fields}
    )


def burst_limit(seconds: int, status: int = 403) -> ScriptedReply:
    return refusal(status, "You have exceeded a secondary rate limit.", {"retry-after": str(seconds)})


class GitHubStandIn(StandIn):
    def __init__(self, token: str = "") -> None:
        """With a token, the repositories are private."""
        super().__init__()
        self.token = token
        self.repos: dict[str, dict[int, StandInPull]] = {}
        self.limit = self.remaining = 5000 if token else 60
        self.reset = int(time.time()) + 3600
        self._renamed: dict[str, str] = {}
        self._failures: list[tuple[str, list[Scripted | None]]] = []

    @property
    def env(self) -> dict[str, str]:
        return {"GITHUB_API_URL": self.url} | ({"GITHUB_TOKEN": self.token} if self.token else {})

    def add_pull(self, repo: str, number: int, files: Mapping[str, Sides], **fields: Any) -> StandInPull:
        """`files` has each name with its old and new content; see `StandInPull` for the fields."""
        head = hashlib.sha1(repr((repo, number, files)).encode(), usedforsecurity=False).hexdigest()
        pull = self.repos.setdefault(repo, {})[number] = StandInPull(
            repo, number, files, fields.pop("head", head), **fields
        )
        return pull

    def rename(self, old: str, new: str) -> None:
        self.repos[new], self._renamed[old] = self.repos.pop(old), new
        for pull in self.repos[new].values():
            pull.repo = new

    def fail(self, call: str, *replies: "Scripted | None") -> None:
        """For calls such as `GET /repos/o/r/pulls?page=2` that the pattern is found in.

        Replies are played in order and the last one repeats. None is the usual answer.
        """
        self._failures.append((call, list(replies)))

    def _next(self, request: ReceivedRequest) -> Scripted:
        if time.time() >= self.reset:
            self.remaining, self.reset = self.limit, int(time.time()) + 3600
        reply = self._admit(request) or self._failure(request) or self._route(request)
        quota = {"limit": self.limit, "remaining": self.remaining, "used": self.limit - self.remaining}
        headers = {f"x-ratelimit-{k}": str(v) for k, v in (quota | {"reset": self.reset, "resource": "core"}).items()}
        return replace(reply, headers={**headers, **reply.headers})

    def _admit(self, request: ReceivedRequest) -> ScriptedReply | None:
        if "user-agent" not in request.headers:
            return refusal(403, "Please make sure your request has a User-Agent header")
        if self.token and request.headers.get("authorization") not in (None, f"Bearer {self.token}"):
            return refusal(401, "Bad credentials")
        if not self.remaining:
            return refusal(403, "API rate limit exceeded for user ID 1.")
        self.remaining -= 1
        return None

    def _failure(self, request: ReceivedRequest) -> ScriptedReply | None:
        for call, replies in self._failures:
            if re.search(call, f"{request.method} {request.path}"):
                reply = replies.pop(0) if replies[1:] else replies[0]
                return None if reply is None else resolve(reply, request)
        return None

    def _route(self, request: ReceivedRequest) -> ScriptedReply:
        path, _, query = request.path.partition("?")
        known = "authorization" in request.headers
        if not known and (path == "/user" or request.method != "GET"):
            return refusal(401, "Requires authentication")
        if path == "/user":
            return ScriptedReply(body={"id": 1, "login": "octo"})
        if not (found := _PULLS.fullmatch(path)) or (self.token and not known):
            return refusal(404, "Not Found")
        if found[1] in self._renamed:
            moved = f"{self.url}/repositories/{list(self.repos).index(self._renamed[found[1]])}{found[3]}?{query}"
            return refusal(301 if request.method == "GET" else 307, "Moved", {"location": moved.rstrip("?")})
        pulls = self.repos.get(found[1] or dict(enumerate(self.repos)).get(int(found[2]), ""))
        if pulls is None or (found[4] and int(found[4]) not in pulls):
            return refusal(404, "Not Found")
        if not found[4]:
            return self._page(request, _listed(pulls, dict(parse_qsl(query))))
        pull = pulls[int(found[4])]
        if request.method != "GET":
            posts = (request.method, found[5]) == ("POST", "reviews")
            return _review(pull, request.body) if posts else refusal(404, "Not Found")
        if found[5]:
            lists = {"files": pull.listed[:MOST_LISTED_FILES], "reviews": pull.reviews, "comments": pull.comments}
            return self._page(request, lists[found[5]])
        if request.headers.get("accept", "").endswith(".diff"):
            return _diff(pull)
        return ScriptedReply(body=pull.row() | {"changed_files": len(pull.files), "merged": bool(pull.merged_at)})

    def _page(self, request: ReceivedRequest, rows: Sequence[Json]) -> ScriptedReply:
        path, _, text = request.path.partition("?")
        query = dict(parse_qsl(text))
        size, page = min(100, int(query.get("per_page", 30))), int(query.get("page", 1))
        last = -(-len(rows) // size)
        pages = ({"prev": page - 1} if page > 1 else {}) | ({"next": page + 1, "last": last} if page < last else {})
        links = [f'<{self.url}{path}?{urlencode(query | {"page": to})}>; rel="{rel}"' for rel, to in pages.items()]
        headers = {"link": ", ".join(links)} if links else {}
        return ScriptedReply(body=list(rows[(page - 1) * size : page * size]), headers=headers)


def _listed(pulls: Mapping[int, StandInPull], query: Mapping[str, str]) -> list[Json]:
    by_update = query.get("sort") == "updated"
    descending = query.get("direction", "asc" if by_update else "desc") == "desc"
    rows = [pull.row() for pull in pulls.values() if query.get("state", "open") in ("all", pull.row()["state"])]
    return sorted(rows, key=lambda row: (row["updated_at"] if by_update else "", row["number"]), reverse=descending)


def _diff(pull: StandInPull) -> ScriptedReply:
    if len(pull.files) > MOST_DIFF_FILES or pull.diff.count("\n") > MOST_DIFF_LINES:
        error = {"resource": "PullRequest", "field": "diff", "code": "too_large"}
        return refusal(406, "Sorry, the diff exceeded the maximum size.", errors=[error])
    return ScriptedReply(body=pull.diff)


def _review(pull: StandInPull, body: Any) -> ScriptedReply:
    """One comment outside the diff refuses the whole review."""
    event, comments = text_at(body, "event"), objects_at(body, "comments")
    if event not in _STATES or not all(text_at(comment, "body") for comment in comments):
        return refusal(422, "Unprocessable Entity", errors=["Invalid request"])
    if not all(pull.shows(text_at(c, "path"), c.get("line"), text_at(c, "side") or "RIGHT") for c in comments):
        return refusal(422, "Unprocessable Entity", errors=["Line could not be resolved"])
    number = len(pull.reviews) + 1
    review = {"id": number, "body": text_at(body, "body"), "state": _STATES[event], "user": {"login": "octo"}}
    review |= {
        "commit_id": text_at(body, "commit_id") or pull.head,
        "html_url": f"{pull.url}#pullrequestreview-{number}",
    }
    pull.reviews.append(review | {"submitted_at": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"})
    pull.comments += [comment | {"pull_request_review_id": number} for comment in comments]
    return ScriptedReply(body=pull.reviews[-1])
