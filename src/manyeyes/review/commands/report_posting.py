"""Posts a round as a review of a pull request, once."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from manyeyes.core.lookup import Json, text_at
from manyeyes.core.patterns import lazy
from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.core.wording import count
from manyeyes.documents.material import Material
from manyeyes.drivers.http import Http
from manyeyes.forges.github.client import GitHub, api_url_in
from manyeyes.forges.github.errors import GitHubError
from manyeyes.forges.github.pull_reference import find_pull
from manyeyes.forges.github.pulls import read_pull
from manyeyes.report.github.marks import PullMark, marks_in
from manyeyes.report.github.review import PullLine, PullReview, lines_of

_NAME = lazy(r"(?P<repo>[\w.-]+/[\w.-]+)#(?P<number>\d+) at (?P<commit>[0-9a-f]{7,64})")


async def post_review(review: PullReview, reference: str | None, environ: Mapping[str, str], token: str) -> str:
    """What happened, in a sentence."""
    repo, number = await find_pull(_reference(review.material) if reference is None else reference, Path.cwd(), environ)
    if not token:
        fix = "Set GITHUB_TOKEN or GH_TOKEN to a token that may write to pull requests."
        raise StopError(Exit.USAGE, Problem("no_key", "posting needs a GitHub token", fix=fix))
    async with Http() as http:
        return await _post(GitHub(http, api_url_in(environ), token), repo, number, review)


def _reference(material: Material | None) -> str:
    if not material or not material.pull or not (named := _NAME.fullmatch(material.name)):
        raise bad_input("this round did not review a pull request", "Name one with --pr.")
    # A URL also says on which GitHub, and a bare number would depend on the current folder.
    return material.pull if "/pull/" in material.pull else f"{named['repo']}#{named['number']}"


async def _post(github: GitHub, repo: str, number: int, review: PullReview) -> str:
    path = f"/repos/{repo}/pulls/{number}"
    review = replace(review, posted=await _posted(github, path))
    if not review.is_news():
        return f"Nothing posted: {repo}#{number} already has this review."
    payload, aside = review.payload(*await _footing(github, repo, number, review)), ""
    try:
        answer = await github.request("POST", f"{path}/reviews", payload)
    except GitHubError as error:
        if error.status != 422 or not (payload["comments"] or "commit_id" in payload):
            raise
        payload, aside = review.payload(()), f"\nAll findings are in its body, because {error}"
        answer = await github.request("POST", f"{path}/reviews", payload)
    where = text_at(answer.json, "html_url") or f"{repo}#{number}"
    return f"Posted a review with {count(len(payload['comments']), 'inline comment')}: {where}{aside}"


async def _footing(github: GitHub, repo: str, number: int, review: PullReview) -> tuple[Collection[PullLine], str]:
    """The lines that can take a comment, and the commit that they belong to."""
    material = review.material
    head = text_at(await github.get(f"/repos/{repo}/pulls/{number}"), "head", "sha")
    named = _NAME.fullmatch(material.name) if material and material.pull else None
    if named and (named["repo"].lower(), int(named["number"])) == (repo.lower(), number):
        commit = head if head.startswith(named["commit"]) else await _whole_name(github, repo, named["commit"])
        return lines_of(material, review.top) if commit else (), commit
    # Local files: only where the pull request shows the very line that was reviewed.
    theirs = lines_of(await read_pull(github, repo, number))
    ours = lines_of(material, review.top, ("diff", "text"))
    return {spot for spot, text in theirs.items() if ours.get(spot) == text}, head


async def _whole_name(github: GitHub, repo: str, commit: str) -> str:
    """Empty if a forced push has removed the commit."""
    try:
        return text_at(await github.get(f"/repos/{repo}/commits/{commit}"), "sha")
    except GitHubError as error:
        if error.status in (404, 422):
            return ""
        raise


async def _posted(github: GitHub, path: str) -> list[PullMark]:
    """Only our own marks count, or anyone could silence a finding by pasting one."""
    try:
        login = text_at(await github.get("/user"), "login")
    except GitHubError as error:
        if error.status != 403 or error.code != "auth":
            raise
        login = ""  # the token of an app, such as that of Actions, has no user

    def is_ours(row: Json) -> bool:
        author = text_at(row, "user", "login") == login if login else text_at(row, "user", "type") == "Bot"
        return author and row.get("state") != "PENDING"

    reviews = [row async for row in github.pages(f"{path}/reviews") if is_ours(row)]
    ids = [row.get("id") for row in reviews]
    comments = [row async for row in github.pages(f"{path}/comments") if row.get("pull_request_review_id") in ids]
    return [mark for row in (*reviews, *comments) for mark in marks_in(text_at(row, "body"))]
