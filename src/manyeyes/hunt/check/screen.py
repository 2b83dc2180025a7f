"""The diagnosis, for a person."""

from manyeyes.core.lookup import Json
from manyeyes.core.wording import columns, count
from manyeyes.hunt.check.diagnosis import BUCKETS
from manyeyes.record.console import Console

_VERDICTS = {
    "right": ("The report holds: its files show no failure, and the recount agrees.", "bold"),
    "wrong": ("Do not rely on this hunt.", "bold red"),
    "cannot_tell": ("Cannot tell whether the hunt was sound.", "bold yellow"),
}


def show(result: Json, console: Console) -> None:
    console.say(*_VERDICTS[result["verdict"]])
    if result["report"]:
        console.say(f"Report: {result['report']}")
    for bucket in result["buckets"]:
        console.say(f"\n{bucket}: {BUCKETS[bucket]}", "red")
        rows = [
            (each["file"] + (f":{each['line']}" if each["line"] else ""), each["text"])
            for each in result["evidence"]
            if each["bucket"] == bucket
        ]
        console.show("\n".join(columns(rows)))
    console.say()
    for label, name in (("Failed", "faults"), ("Unsure", "doubts")):
        for words in result[name]:
            console.say(f"{label}: {words}")
    if sizes := [(name, count(size, "byte")) for name, size in result["lane_files"].items()]:
        console.say("\n".join(["Lane files:", *columns(sizes)]))
    for row in result["recount"]["targets"]:
        console.say(_recounted(row))
    if result["rate_limit"]:
        console.say(result["rate_limit"])
    step = result["next_step"]
    if step["kind"] != "none":
        console.say(f"\nNext ({step['kind'].replace('_', ' ')}): {step['text']}", "bold")
    if step["command"]:
        console.say(f"  {step['command']}")


def _recounted(row: Json) -> str:
    if error := row["error"]:
        return f"Recount of {row['target']} FAILED ({error['code']}): {error['detail']}"
    later = f", and {row['merged_later']} after it" if row["merged_later"] else ""
    return f"Recount of {row['target']}: {row['merged']} merged between {row['since']} and the hunt{later}"
