"""A rig with three lanes, a GitHub and a Slack, for the tests of `hunt run`."""

import contextlib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from manyeyes.testing.standin import CLEAN_REVIEW, SAMPLE_CODE, ScriptedReply, StandIn
from manyeyes.testing.standin.github import GitHubStandIn

HOOK = "/services/" + "/".join(["T0001", "B0001", "q7Zr" * 6])
PAID = {"billing": "paid", "price": {"input": 0, "output": 10}, "max_tokens": 4000}  # 0.04 USD a call
FULL = ScriptedReply(CLEAN_REVIEW, usage=(100, 4000))


def ago(**span):
    return datetime.now(UTC) - timedelta(**span)


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


class Hunt:
    def __init__(self, rig, github, slack):
        self.rig, self.vendor, self.github, self.slack = rig, rig.vendor, github, slack
        self.home = rig.home / ".manyeyes"
        rig.env |= github.env | {"SLACK_WEBHOOK_URL": slack.url + HOOK}
        self.lanes()
        self.vendor.script("*", CLEAN_REVIEW)
        self.slack_answers(ScriptedReply("ok"))

    def lanes(self, names="abc", **fields):
        self.rig.channels(**{name: self.rig.api(name, **fields) for name in names})

    def slack_answers(self, *replies):
        waiting = list(replies)
        self.slack.route("POST", HOOK, lambda _: waiting.pop(0) if waiting[1:] else waiting[0])

    def settings(self, text):
        self.rig.write(self.home / "settings.yaml", text)

    def merge(self, *numbers, repo="o/r", files=None, **fields):
        for number in numbers:
            change = files or {"users.py": (None, f"{SAMPLE_CODE}# change {number}.\n")}
            self.github.add_pull(repo, number, change, **{"merged_at": ago(hours=5, seconds=-number)} | fields)

    def close_unmerged(self, numbers):
        self.merge(*numbers, merged_at=None, closed=True, updated_at=ago(hours=1))

    def git(self, *args, when=None):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        ran = self.rig.execute("git", *who, *args, env={"GIT_COMMITTER_DATE": f"{when or ago():%Y-%m-%dT%H:%M:%SZ}"})
        assert ran.code == 0, ran.output

    def commit(self, name, text="x = 1\n", when=None):
        self.rig.write(name, text)
        self.git("add", name)
        self.git("commit", "-m", f"Add {name}", when=when)

    def run(self, *args, **options):
        return self.rig.run("hunt", "run", *(args or ["o/r"]), "--json", **options)

    def called(self):
        return "".join(sorted(call.model for call in self.vendor.calls()))

    def posts(self):
        return [request.body["text"] for request in self.slack.requests]

    def stored(self):
        return "\n".join(path.read_text("utf-8", "replace") for path in self.home.rglob("*") if path.is_file())


def report_of(ran):
    return Path(ran.json["report"]).read_text("utf-8")


@contextlib.contextmanager
def hunting(rig):
    with GitHubStandIn("gh" + "-token-of-the-tests") as github, StandIn() as slack:
        yield Hunt(rig, github, slack)
