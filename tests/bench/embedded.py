"""Run the embedded reviewer over files with planted bugs: python tests/bench/embedded.py MODEL

A bug counts as located when a finding quotes its line. Whether the finding also explains the bug
takes judgement, so every review is printed.
"""

import json
import re
import sys
import time
from pathlib import Path

from manyeyes.embedded.events import WorkerError
from manyeyes.embedded.model import Model, load_first
from manyeyes.embedded.worker import WorkerRequest, respond

PLANTED = Path(__file__).parent / "planted"
MARKER = "REVIEW-COMPLETE"


def answer(model: Model, name: str, source: str) -> str:
    events: list[dict[str, object]] = []
    material = f"=== FILE: {name} ===\n{source}"
    request = WorkerRequest(task="review", models=[], marker=MARKER, material=material, preset="code", question="")
    try:
        respond(model, request, events.append)
    except WorkerError as error:
        print(f"{error.code}: {error}")
    return "".join(str(event["text"]) for event in events if event["type"] == "text")


def main(model_name: str) -> None:
    planted = json.loads((PLANTED / "bugs.json").read_text("utf-8"))
    start = time.monotonic()
    model = load_first([model_name], lambda event: None)
    loaded = time.monotonic()
    valid = located = findings = real_quotes = 0
    for name, bugs in planted.items():
        # The .txt suffix keeps linters and test collectors away from the bugs.
        source = (PLANTED / f"{name}.txt").read_text("utf-8")
        text = answer(model, name, source)
        quotes = re.findall(r"^Quote: (.+)$", text, re.MULTILINE)
        quoted = {number for number, line in enumerate(source.splitlines(), 1) if line.strip() in quotes}
        hits = [bug["bug"] for bug in bugs if quoted.intersection(bug["lines"])]
        valid += text.rstrip().endswith(MARKER)
        located += len(hits)
        findings += len(quotes)
        real_quotes += sum(quote in source for quote in quotes)
        print(f"--- {name}: located {hits}\n{text}", flush=True)
    print(f"valid reviews: {valid}/{len(planted)}")
    print(f"bugs located: {located}/{sum(map(len, planted.values()))}")
    print(f"findings with a real quote: {real_quotes}/{findings}")
    print(f"seconds: {loaded - start:.0f} to load, {(time.monotonic() - loaded) / len(planted):.0f} a file")


if __name__ == "__main__":
    main(sys.argv[1])
