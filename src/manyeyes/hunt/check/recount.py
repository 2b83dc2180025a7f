"""The live recount of merged PRs. One that fails has no number."""

import re
from collections.abc import Sequence

from manyeyes.core.lookup import Json, count_at, text_at
from manyeyes.core.problems import Problem, StopError
from manyeyes.core.stamps import iso
from manyeyes.forges.github.client import GitHub
from manyeyes.hunt.discovery import discover, parse_target

_LIMITED = re.compile(r"(?i)rate limit (?:already )?exceeded for (?:(user|installation) ID (\d+)|[\d.:a-f]{7,})")


def failed_row(name: str, since: float, problem: Problem) -> Json:
    return {"target": name, "since": iso(since), "merged": None, "merged_later": None, "error": problem.as_json()}


async def recount(github: GitHub, name: str, since: float, until: float) -> Json:
    """What was merged after the hunt is counted apart: the hunt cannot have missed it."""
    try:
        pulls = (await discover(parse_target(name), since, github)).pulls
    except StopError as stop:
        return failed_row(name, since, stop.problems[0])
    merged = sum(pull.merged_at <= until for pull in pulls)
    return {"target": name, "since": iso(since), "merged": merged, "merged_later": len(pulls) - merged, "error": None}


async def whose_limit(github: GitHub, has_token: bool, messages: Sequence[str]) -> str | None:
    """Compares the user in GitHub's message with the owner of the token at hand."""
    if not (found := next(filter(None, map(_LIMITED.search, messages)), None)):
        return None
    if not found[1]:
        return "The limit is that of calls without a token, shared by everyone at that address."
    if found[1].lower() == "installation":
        return f"The limited token is that of a GitHub App or of Actions (installation ID {found[2]})."
    opening = f"The limited token belongs to user ID {found[2]}"
    if not has_token:
        return f"{opening}; no token is set here to compare it with."
    try:
        user = await github.get("/user")
        own, login = str(count_at(user, "id")), f" ({text_at(user, 'login')})"
    except StopError as stop:
        if not (refused := _LIMITED.search(str(stop))) or not refused[2]:  # a refusal names the caller too
            return f"{opening}; whose token is set here could not be learned: {stop}"
        own, login = refused[2], ""
    if own == found[2]:
        return f"{opening}{login}, the same user as the token set here."
    return f"{opening}; the token set here is another user's, ID {own}{login}."
