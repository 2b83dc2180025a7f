"""The one thing to do next. It is for the most urgent bucket, and failing that for a fault or a doubt."""

import shlex
from collections.abc import Sequence

from msgspec.structs import replace

from manyeyes.hunt.check import markers
from manyeyes.hunt.check.diagnosis import Bucket, Diagnosis
from manyeyes.hunt.check.result import NextStep, TargetRecount

_DOCTOR = "manyeyes doctor"


def next_step(diagnosis: Diagnosis, recounts: Sequence[TargetRecount]) -> NextStep:
    if diagnosis.buckets:
        return _for_bucket(diagnosis.buckets[0], diagnosis, recounts)
    if diagnosis.faults:
        text = diagnosis.fixes.get(None) or "Read the job's log, then run that window again."
        return NextStep("hand_over", text, _rerun_command(recounts))
    for recount in recounts:
        if recount.error:
            return NextStep("apply_now", f"{recount.error.suggested_fix} Then check again.")
    if not diagnosis.doubts:
        return NextStep("none", "Nothing to do.")
    if diagnosis.ours:
        return NextStep("apply_now", "Check again once a hunt has ended and left its report.")
    if not recounts or diagnosis.since is None:
        return NextStep("apply_now", "Check again with --repo OWNER/REPO and --since TIME, as the job has them.")
    return NextStep("delegate", "Have the script record its count of PRs, and each lane's output and exit code.")


def _for_bucket(bucket: Bucket, diagnosis: Diagnosis, recounts: Sequence[TargetRecount]) -> NextStep:
    """A hunt of ours has said what to do, and its advice is more exact than any guess from the evidence."""
    own_fix = diagnosis.fixes.get(bucket)
    evidence = "\n".join(line.text for line in diagnosis.evidence[bucket])

    if bucket is Bucket.NOT_RUN:
        if own_fix:
            return NextStep("hand_over", own_fix, _rerun_command(recounts))
        text = "Enable the job, or install it afresh, and confirm that the next run leaves a report."
        command = shlex.join(["manyeyes", "hunt", "schedule", "cron", *diagnosis.targets])
        return NextStep("apply_now", text, command)

    if bucket is Bucket.DISCOVERY:
        fix = own_fix or _discovery_fix(evidence)
        text = f"{fix} Then run that window again, which may cost money."
        return NextStep("hand_over", text, _rerun_command(recounts))

    if bucket is Bucket.COLLISION:
        text = "Give each lane a CLI of its own, or start them in turn. Reinstalling or logging in will not help."
        return NextStep("apply_now" if diagnosis.ours else "delegate", text)

    step = _for_lanes(bucket, evidence)
    if own_fix:
        return replace(step, text=own_fix)
    return step


def _discovery_fix(evidence: str) -> str:
    if markers.GITHUB_LIMIT.search(evidence):
        return "Wait for the rate limit's reset."
    return "See that the job's token can reach GitHub."


def _for_lanes(bucket: Bucket, evidence: str) -> NextStep:
    """For lanes that failed, in their preflight or later."""
    if markers.MISSING.search(evidence):
        text = "Install the CLI, or put its folder on the job's PATH; its lanes failed."
        return NextStep("apply_now", text, _DOCTOR)
    if markers.OUTDATED.search(evidence):
        text = "Upgrade the CLI, which lacks a flag that the job uses; its lanes failed."
        return NextStep("apply_now", text, _DOCTOR)
    if markers.LOGIN.search(evidence):
        return NextStep("hand_over", "Log in again, or renew the key, as the user that runs the job.", _DOCTOR)
    if bucket is Bucket.PREFLIGHT:
        return NextStep("apply_now", "Install or upgrade the CLI, and count its lanes as failed.", _DOCTOR)
    if markers.LIMITED.search(evidence):
        return NextStep("apply_now", "Switch the lane to another model, or wait for its limit to reset.")
    if markers.SLOW.search(evidence):
        return NextStep("apply_now", "Give the lane more time, or a faster model.")
    return NextStep("delegate", "Run one failed lane by hand, and mend what its stderr names.", _DOCTOR)


def _rerun_command(recounts: Sequence[TargetRecount]) -> str | None:
    if not recounts:
        return None
    targets = [recount.target for recount in recounts]
    since = min(recount.since for recount in recounts)
    return shlex.join(["manyeyes", "hunt", "run", *targets, "--since", since])
