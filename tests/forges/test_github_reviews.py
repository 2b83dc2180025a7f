"""Posting a review, and finding our own among those of a pull request."""

import asyncio

import pytest

from manyeyes.drivers.http import Http
from manyeyes.forges.github.client import GitHub
from manyeyes.forges.github.errors import GitHubError
from manyeyes.forges.github.pull_reference import PullReference
from manyeyes.forges.github.reviews import create_review, full_commit_id, head_commit, own_review_texts
from manyeyes.testing.standin import ScriptedReply
from manyeyes.testing.standin.github import GitHubStandIn, refusal

TOKEN = "ghp_" + "a1B2c3" * 6
PULL = PullReference("o/r", 7)
PAYLOAD = {"event": "COMMENT", "body": "Ours", "comments": [{"path": "app.py", "line": 2, "body": "Our comment"}]}


@pytest.fixture
def hub():
    with GitHubStandIn(TOKEN) as hub:
        yield hub


@pytest.fixture(autouse=True)
def pull(hub):
    return hub.add_pull("o/r", 7, {"app.py": ("a\nb\n", "a\nc\n")})


def call(hub, function, *args):
    async def run():
        async with Http() as http:
            return await function(GitHub(http, hub.url, TOKEN), *args)

    return asyncio.run(run())


def test_only_our_own_submitted_reviews_are_read(hub, pull):
    assert call(hub, create_review, PULL, PAYLOAD) == f"{pull.url}#pullrequestreview-1"
    pull.reviews.append({"id": 2, "body": "Theirs", "state": "COMMENTED", "user": {"login": "other"}})
    pull.comments.append({"pull_request_review_id": 2, "body": "Their comment"})
    pull.reviews.append({"id": 3, "body": "A draft", "state": "PENDING", "user": {"login": "octo"}})
    assert call(hub, own_review_texts, PULL) == ["Ours", "Our comment"]


def test_the_token_of_an_app_owns_the_reviews_of_bots(hub, pull):
    hub.fail("GET /user", refusal(403, "Resource not accessible by integration"))
    pull.reviews.append({"id": 1, "body": "A person's", "user": {"login": "octo", "type": "User"}})
    pull.reviews.append({"id": 2, "body": "A bot's", "user": {"login": "actions", "type": "Bot"}})
    assert call(hub, own_review_texts, PULL) == ["A bot's"]


def test_a_rate_limit_is_not_taken_for_the_token_of_an_app(hub):
    hub.fail("GET /user", refusal(403, "You have exceeded a secondary rate limit"))
    with pytest.raises(GitHubError) as caught:
        call(hub, own_review_texts, PULL)
    assert caught.value.code == "rate_limited"


def test_a_commit_is_named_in_full_unless_it_is_gone(hub, pull):
    hub.fail("/commits/abc1234", ScriptedReply(body={"sha": "abc1234def"}))
    assert call(hub, head_commit, PULL) == pull.head
    assert call(hub, full_commit_id, "o/r", "abc1234") == "abc1234def"
    assert call(hub, full_commit_id, "o/r", "0000000") == ""
