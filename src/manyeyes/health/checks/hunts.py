"""A hunt cannot report a false clean sweep."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from manyeyes.health.checks.base import Expectations, called, expect
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import SAMPLE_CODE
from manyeyes.testing.standin.github import GitHubStandIn, burst_limit


def hunt_after_a_rate_limit(rig: Rig) -> Expectations:
    rig.channels(a=rig.api("a"), b=rig.api("b"))
    repos = ("o/open", "o/limited")
    new_file = {"users.py": (None, SAMPLE_CODE)}
    yesterday = datetime.now(UTC) - timedelta(days=1)
    with GitHubStandIn() as github:
        for repo in repos:
            github.add_pull(repo, 1, new_file, merged_at=yesterday)
        github.fail("/o/limited/", burst_limit(600), None)
        first = rig.run("hunt", "run", *repos, "--since", "2d", "--json", env=github.env)
        second = rig.run("hunt", "run", *repos, "--since", "1h", "--json", env=github.env)

    report = Path(first.json["report"]).read_text("utf-8")
    headline, _, _ = report.partition("\n")
    status = first.json["status"]
    yield expect("a hunt that cannot list a repository is partial", first.code == 4, status == "partial")
    yield expect("its report's first line quotes the error", "discovery failed" in headline, "rate limit" in headline)

    caught_up = list(second.json["grid"])
    yield expect("the next hunt catches up on what was missed", caught_up == ["o/limited#1"])
    yield expect("no pull request is reviewed twice", called(rig) == ["a", "a", "b", "b"])


SCENARIOS = [hunt_after_a_rate_limit]
