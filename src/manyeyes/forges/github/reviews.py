"""The reviews on a pull request: what we have posted there, and posting another."""

from manyeyes.core.lookup import Json, text_at
from manyeyes.forges.github.client import GitHub
from manyeyes.forges.github.errors import GitHubError
from manyeyes.forges.github.pull_reference import PullReference


async def own_review_texts(github: GitHub, pull: PullReference) -> list[str]:
    """The bodies of the reviews that this token has posted, oldest first, and then those of their comments.

    Only our own count, or anyone could silence a finding by pasting its mark.
    """
    login = await _own_login(github)
    texts = []
    review_ids = []
    async for review in github.pages(f"{pull.api_path}/reviews"):
        if _is_ours(review, login) and review.get("state") != "PENDING":
            review_ids.append(review.get("id"))
            texts.append(text_at(review, "body"))

    async for comment in github.pages(f"{pull.api_path}/comments"):
        if comment.get("pull_request_review_id") in review_ids:
            texts.append(text_at(comment, "body"))
    return texts


async def create_review(github: GitHub, pull: PullReference, payload: Json) -> str:
    """Posts the review and says where it is. GitHub refuses it with a 422 if a comment is on no line of the diff."""
    response = await github.request("POST", f"{pull.api_path}/reviews", payload)
    return text_at(response.json, "html_url") or str(pull)


async def head_commit(github: GitHub, pull: PullReference) -> str:
    """The id of the pull request's newest commit."""
    details = await github.get(pull.api_path)
    return text_at(details, "head", "sha")


async def full_commit_id(github: GitHub, repo: str, short_id: str) -> str:
    """A review must name its commit in full. The id is empty if a forced push has removed the commit."""
    try:
        commit = await github.get(f"/repos/{repo}/commits/{short_id}")
    except GitHubError as error:
        if error.status in (404, 422):
            return ""
        raise
    return text_at(commit, "sha")


async def _own_login(github: GitHub) -> str:
    """Empty for the token of an app, such as that of Actions, which has no user."""
    try:
        user = await github.get("/user")
    except GitHubError as error:
        if error.status == 403 and error.code == "auth":
            return ""
        raise
    return text_at(user, "login")


def _is_ours(review: Json, login: str) -> bool:
    if login:
        return text_at(review, "user", "login") == login
    return text_at(review, "user", "type") == "Bot"
