"""The hunt's exit codes and JSON are those of the release, and it goes on from what the release stored."""

from datetime import UTC, datetime

import pytest
from golden.workflows import Transcript, restore_files
from hunting import PAID, hunting

from manyeyes.testing.standin import CLEAN_REVIEW, GOOD_REVIEW, failure

REPO = "Acme/shop"  # the ledger's key is a hash of the name in lower case
WINDOW = ("--since", "2024-01-01")
NEVER_LATE = ("--period", "99999d")
VARYING = ("started_at", "ran_at", "report", "round", "queued", "file", "text", "reason", "faults", "doubts")

HOME_MADE_REPORT = f"""\
# Bug hunt

Repos: {REPO}
Window: last 2 days

- PRs reviewed: 0
- Agent failures: 0/0
"""


@pytest.fixture
def hunt(rig):
    rig.env["TZ"] = "UTC"
    with hunting(rig) as hunt:
        hunt.lanes("ab", **PAID)
        yield hunt


def merge(hunt, number):
    hunt.merge(number, repo=REPO, merged_at=datetime(2024, 1, 1 + number, tzinfo=UTC))


def test_run_and_check(hunt):
    transcript = Transcript(hunt.rig)
    run = ("hunt", "run", REPO, *WINDOW, "--lanes", "2")

    merge(hunt, 1)
    transcript.run("dry run", *run, "--dry-run")
    transcript.run("clean", *run)

    merge(hunt, 2)
    hunt.vendor.script("*", GOOD_REVIEW)
    transcript.run("findings", *run, "--queue-fixes")
    transcript.run("check of a sound hunt", "hunt", "check")

    merge(hunt, 3)
    hunt.vendor.script("b", failure("auth"))
    transcript.run("partial", *run)
    transcript.run("failed", "hunt", "run", "acme/missing", *WINDOW, "--lanes", "2")
    transcript.run("bad input", "hunt", "run", REPO, "--since", "soon")

    transcript.assert_as_released("hunt/run", VARYING)


def test_check_of_a_home_made_report(hunt):
    transcript = Transcript(hunt.rig)
    hunt.rig.write("logs/bug-hunt-20240103-090000.md", HOME_MADE_REPORT)

    transcript.run("the recount fails", "hunt", "check", "logs", *NEVER_LATE)
    merge(hunt, 1)
    transcript.run("late, and a pull request was missed", "hunt", "check", "logs")

    transcript.assert_as_released("hunt/check", VARYING)


@pytest.mark.parametrize("scheduler", ["cron", "systemd", "launchd", "actions"])
def test_schedule_prints_a_definition(hunt, scheduler):
    source = ("--install-from", "https://example.com/manyeyes.git")
    hunt.rig.write("channels.json", hunt.rig.registry.read_text())

    ran = hunt.rig.run("hunt", "schedule", scheduler, REPO, "--at", "07:30", *source, "--channels", "channels.json")

    assert ran.code == 0, ran.output
    assert REPO in ran.stdout


@pytest.fixture
def stored_hunt(hunt):
    """The release reviewed #1. Of #2 it has lane a's answer, with a finding; lane b failed, and so did the post."""
    restore_files("hunt", hunt.rig)
    merge(hunt, 1)
    merge(hunt, 2)
    hunt.vendor.script("*", CLEAN_REVIEW)
    return hunt


def test_a_stored_hunt_is_checked_and_carried_on(stored_hunt):
    transcript = Transcript(stored_hunt.rig)
    run = ("hunt", "run", REPO, *WINDOW, "--lanes", "2")

    transcript.run("check", "hunt", "check", *NEVER_LATE)
    transcript.run("carried on", *run)
    assert stored_hunt.called() == "b"
    assert len(stored_hunt.posts()) == 2  # the release's, which waited in the outbox, and its own

    transcript.run("nothing is left", *run)
    assert stored_hunt.called() == "b"

    transcript.assert_as_released("hunt/stored", VARYING)


def test_the_cron_line_of_the_release_still_runs(stored_hunt):
    rig = stored_hunt.rig
    cron_line = (rig.folder / "crontab").read_text().splitlines()[-1]
    command = cron_line.removeprefix("0 9 * * * ")
    command = command.replace(":/usr/local/bin:/usr/bin:/bin", "")  # or it could find this machine's agent CLIs

    ran = rig.execute("sh", "-c", command)

    assert ran.code == 0, (stored_hunt.home / "hunt/hunt.log").read_text()
    assert stored_hunt.called() == "b"
