"""The diagnosis, for a person."""

from manyeyes.core.wording import columns, count
from manyeyes.hunt.check.diagnosis import Bucket
from manyeyes.hunt.check.result import HuntCheckResult, TargetRecount
from manyeyes.record.console import Console

_SENTENCE_AND_STYLE = {
    "right": ("The report holds: its files show no failure, and the recount agrees.", "bold"),
    "wrong": ("Do not rely on this hunt.", "bold red"),
    "cannot_tell": ("Cannot tell whether the hunt was sound.", "bold yellow"),
}
_MEANINGS = {
    Bucket.NOT_RUN: "the job did not run lately, or did not finish",
    Bucket.DISCOVERY: "discovery failed",
    Bucket.PREFLIGHT: "preflight failed",
    Bucket.COLLISION: "lanes collided on one CLI",
    Bucket.LANES: "lanes failed",
}


def show(result: HuntCheckResult, console: Console) -> None:
    sentence, style = _SENTENCE_AND_STYLE[result.verdict]
    console.say(sentence, style)
    if result.report:
        console.say(f"Report: {result.report}")
    for bucket in result.buckets:
        console.say(f"\n{bucket}: {_MEANINGS[bucket]}", "red")
        console.show(_evidence_table(result, bucket))

    console.say()
    for fault in result.faults:
        console.say(f"Failed: {fault}")
    for doubt in result.doubts:
        console.say(f"Unsure: {doubt}")
    if result.lane_files:
        console.say(_size_table(result.lane_files))
    for recount in result.recount.targets:
        console.say(_recount_line(recount))
    if result.rate_limit:
        console.say(result.rate_limit)

    step = result.next_step
    if step.kind != "none":
        kind = step.kind.replace("_", " ")
        console.say(f"\nNext ({kind}): {step.text}", "bold")
    if step.command:
        console.say(f"  {step.command}")


def _evidence_table(result: HuntCheckResult, bucket: Bucket) -> str:
    rows = []
    for evidence in result.evidence:
        if evidence.bucket is not bucket:
            continue
        place = evidence.file
        if evidence.line:
            place += f":{evidence.line}"
        rows.append((place, evidence.text))
    return "\n".join(columns(rows))


def _size_table(sizes: dict[str, int]) -> str:
    rows = []
    for name, size in sizes.items():
        rows.append((name, count(size, "byte")))
    return "\n".join(["Lane files:", *columns(rows)])


def _recount_line(recount: TargetRecount) -> str:
    if recount.error:
        return f"Recount of {recount.target} FAILED ({recount.error.code}): {recount.error.detail}"
    line = f"Recount of {recount.target}: {recount.merged} merged between {recount.since} and the hunt"
    if recount.merged_later:
        line += f", and {recount.merged_later} after it"
    return line
