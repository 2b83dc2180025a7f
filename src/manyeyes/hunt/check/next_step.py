"""The one next step: `apply_now` is small and reversible, `delegate` changes code, `hand_over` needs a person."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from manyeyes.core.lookup import Json
from manyeyes.hunt.check import markers
from manyeyes.hunt.check.diagnosis import BUCKETS, Diagnosis


class NextStep(NamedTuple):
    kind: str
    text: str
    command: str | None = None


def next_step(reading: Diagnosis, counts: Sequence[Json]) -> NextStep:
    bucket = next((name for name in BUCKETS if name in reading.evidence), "")
    said, own_fix = "\n".join(line.text for line in reading.evidence.get(bucket, [])), reading.fixes.get(bucket, "")
    if bucket == "D":
        if own_fix:
            return NextStep("hand_over", own_fix, _rerun(counts))
        text = "Enable the job, or install it afresh, and confirm that the next run leaves a report."
        return NextStep("apply_now", text, shlex.join(["manyeyes", "hunt", "schedule", "cron", *reading.targets]))
    if bucket == "A":
        limited = markers.GITHUB_LIMIT.search(said)
        first = "Wait for the rate limit's reset." if limited else "See that the job's token can reach GitHub."
        return NextStep(
            "hand_over", f"{own_fix or first} Then run that window again, which may cost money.", _rerun(counts)
        )
    if bucket == "E":
        text = "Give each lane a CLI of its own, or start them in turn. Reinstalling or logging in will not help."
        return NextStep("apply_now" if reading.ours else "delegate", text)
    if bucket:
        step = _lane_step(bucket, said)
        return step._replace(text=own_fix or step.text)
    if reading.faults:
        return NextStep("hand_over", own_fix or "Read the job's log, then run that window again.", _rerun(counts))
    if error := next((row["error"] for row in counts if row["error"]), None):
        return NextStep("apply_now", f"{error['suggested_fix']} Then check again.")
    if reading.doubts and reading.ours:
        return NextStep("apply_now", "Check again once a hunt has ended and left its report.")
    if reading.doubts and (not counts or reading.since is None):
        return NextStep("apply_now", "Check again with --repo OWNER/REPO and --since TIME, as the job has them.")
    if reading.doubts:
        return NextStep("delegate", "Have the script record its count of PRs, and each lane's output and exit code.")
    return NextStep("none", "Nothing to do.")


def _lane_step(bucket: str, said: str) -> NextStep:
    doctor = "manyeyes doctor"
    if markers.MISSING.search(said):
        return NextStep("apply_now", "Install the CLI, or put its folder on the job's PATH; its lanes failed.", doctor)
    if markers.OUTDATED.search(said):
        return NextStep("apply_now", "Upgrade the CLI, which lacks a flag that the job uses; its lanes failed.", doctor)
    if markers.LOGIN.search(said):
        return NextStep("hand_over", "Log in again, or renew the key, as the user that runs the job.", doctor)
    if bucket == "B":
        return NextStep("apply_now", "Install or upgrade the CLI, and count its lanes as failed.", doctor)
    if markers.LIMITED.search(said):
        return NextStep("apply_now", "Switch the lane to another model, or wait for its limit to reset.")
    if markers.SLOW.search(said):
        return NextStep("apply_now", "Give the lane more time, or a faster model.")
    return NextStep("delegate", "Run one failed lane by hand, and mend what its stderr names.", doctor)


def _rerun(counts: Sequence[Json]) -> str | None:
    if not counts:
        return None
    since = min(row["since"] for row in counts)
    return shlex.join(["manyeyes", "hunt", "run", *(row["target"] for row in counts), "--since", since])
