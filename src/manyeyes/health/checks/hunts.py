"""A hunt cannot report a false clean sweep."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from manyeyes.health.checks.base import Claims, called
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import SAMPLE_CODE
from manyeyes.testing.standin.github import GitHubStandIn, burst_limit


def hunt_after_a_rate_limit(rig: Rig) -> Claims:
    rig.channels(a=rig.api("a"), b=rig.api("b"))
    with GitHubStandIn() as github:
        for repo in ("o/open", "o/limited"):
            github.add_pull(repo, 1, {"users.py": (None, SAMPLE_CODE)}, merged_at=datetime.now(UTC) - timedelta(days=1))
        github.fail("/o/limited/", burst_limit(600), None)
        first, second = (
            rig.run("hunt", "run", "o/open", "o/limited", "--since", since, "--json", env=github.env)
            for since in ("2d", "1h")
        )
    opening = Path(first.json["report"]).read_text("utf-8").partition("\n")[0]
    yield "a hunt that cannot list a repository is partial", (first.code, first.json["status"]) == (4, "partial")
    yield "its report's first line quotes the error", "discovery failed" in opening and "rate limit" in opening
    yield "the next hunt catches up on what was missed", list(second.json["grid"]) == ["o/limited#1"]
    yield "no pull request is reviewed twice", called(rig) == ["a", "a", "b", "b"]


SCENARIOS = [hunt_after_a_rate_limit]
