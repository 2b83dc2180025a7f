"""A failure at any stage of `hunt run` shows as itself, first, and never as a clean sweep."""

import pytest
from hunting import PAID, hunting, report_of, slow

from manyeyes.testing.standin import ScriptedReply, failure
from manyeyes.testing.standin.github import burst_limit, refusal


@pytest.fixture
def hunt(rig):
    with hunting(rig) as world:
        yield world


def broken_settings(hunt):
    hunt.rig.write(hunt.home / "keys.env", f"SLACK_WEBHOOK_URL={hunt.rig.env.pop('SLACK_WEBHOOK_URL')}\n")
    hunt.settings("max_cots: 1")


def no_such_preset(hunt):
    return ["--system", "cdoe"]


def quota_used_up(hunt):
    hunt.github.remaining = 0


def limited_for_long(hunt):
    hunt.github.fail("/pulls", burst_limit(600, 429))


def bad_token(hunt):
    hunt.github.token = "another"


def one_repo_missing(hunt):
    return ["o/gone"]


def second_page(hunt):
    hunt.close_unmerged(range(100, 200))
    hunt.github.fail("&page=2", refusal(403, "Resource not accessible"))


def a_proxys_page(hunt):
    hunt.github.fail("/pulls", ScriptedReply(body="<html>Sign in</html>"))


def one_diff(hunt):
    hunt.github.fail("/pulls/2$", refusal(404, "Not Found"))


def file_too_large(hunt):
    hunt.merge(2, files={"big.py": (None, "x = 1\n" * 20_001), "a.py": (None, "y = 1\n")}, patchless=["big.py"])


def programs_missing(hunt):
    hunt.rig.channels(**{name: {"agent": name, "vendor": name, "billing": "free"} for name in CLIS})


def programs_too_old(hunt):
    programs_missing(hunt)
    for name in CLIS:
        hunt.rig.shell_program(name, "echo 'usage: 0.0.1 [--verbose]'")


def one_lane(hunt):
    hunt.vendor.script("c", failure("auth"))


def all_lanes(hunt):
    crash = "import sys; sys.exit('fatal: the login has expired')"
    hunt.rig.channels(**{name: hunt.rig.command(crash) for name in "abc"})


def no_budget(hunt):
    hunt.lanes(**PAID)
    return ["--max-cost", "0.01"]


def report_folder(hunt):
    return ["--out", hunt.rig.write("taken", "a file") / "reports"]


CLIS = ("claude", "codex", "gemini")
FAILURES = [
    (broken_settings, "failed", ["could not go on", "max_cots"]),
    slow(no_such_preset, "failed", ["could not go on", "cdoe"]),
    (quota_used_up, "failed", ["discovery failed", "403", "API rate limit exceeded", "unknown number of PRs"]),
    slow(limited_for_long, "failed", ["discovery failed", "429", "rate_limited"]),
    slow(bad_token, "failed", ["discovery failed", "Bad credentials"]),
    (one_repo_missing, "partial", ["discovery failed (o/gone", "404", "2 of an unknown number"]),
    (second_page, "failed", ["discovery failed", "Resource not accessible"]),
    slow(a_proxys_page, "failed", ["discovery failed", "not a JSON list"]),
    (one_diff, "partial", ["a diff could not be read (o/r#2", "404", "1 of 2 PRs"]),
    (file_too_large, "partial", ["a diff could not be read (o/r#2", "big.py", "1 of 2 PRs"]),
    (programs_missing, "failed", ["preflight failed", "claude", "3/3 lanes failed"]),
    slow(programs_too_old, "failed", ["preflight failed", "claude", "3/3 lanes failed"]),
    (one_lane, "partial", ["lanes failed (c", "Incorrect API key", "1/3 lanes failed"]),
    (all_lanes, "failed", ["lanes failed", "the login has expired", "3/3 lanes failed"]),
    (no_budget, "failed", ["the budget ran out", "--max-cost 0.01", "2 left for next time"]),
    (report_folder, "failed", ["could not go on", "cannot write", "taken"]),
]


@pytest.mark.parametrize(("inject", "status", "words"), FAILURES)
def test_a_failure_is_in_the_first_line(hunt, inject, status, words):
    hunt.merge(1, 2)
    ran = hunt.run("o/r", *(inject(hunt) or []))
    assert (ran.json["status"], ran.code) == (status, 2 if inject in (broken_settings, no_such_preset) else 4)
    (post,) = hunt.posts()
    for text in [post] if inject is report_folder else [post, report_of(ran)]:
        first = text.splitlines()[0]
        assert all(word in first for word in [status.upper(), *words]), first


def test_a_state_folder_that_cannot_be_used_is_still_posted(hunt):
    hunt.merge(1)
    hunt.rig.write(hunt.home / "hunt", "a file")
    ran = hunt.run()
    assert (ran.code, ran.json["status"], hunt.called()) == (4, "failed", "")
    assert "state cannot be used" in hunt.posts()[0].splitlines()[0]


def test_a_ledger_of_the_wrong_shape_is_named_as_damaged(hunt):
    hunt.merge(1)
    hunt.run()
    (cursor,) = hunt.home.glob("hunt/targets/*/cursor.json")
    cursor.write_text('{"open": [["1"]]}')
    ran = hunt.run()
    assert (ran.code, ran.json["status"]) == (4, "failed")
    assert "cursor.json is damaged" in ran.json["problems"][0]["detail"]


def test_a_dry_run_tells_of_a_failure_and_leaves_no_state(hunt):
    hunt.merge(1)
    ran = hunt.run("o/r", "o/gone", "--dry-run")
    assert (ran.code, ran.json["status"], hunt.called(), hunt.posts()) == (4, "partial", "", [])
    assert "discovery failed (o/gone" in ran.stderr and not list(hunt.home.rglob("*.json"))


@pytest.mark.slow
def test_a_lane_that_vanishes_is_a_failure_and_not_a_smaller_panel(hunt):
    hunt.merge(1)
    hunt.rig.channels(a=hunt.rig.api("a"), b=hunt.rig.api("b"), c=hunt.rig.api("c", key_env="C_KEY"))
    assert hunt.run(env={"C_KEY": "value-of-the-key"}).json["status"] == "clean"
    assert hunt.run("o/other").json["status"] == "failed"  # another job on the same machine
    hunt.merge(2)
    assert "preflight failed (c" in report_of(hunt.run()).splitlines()[0]
