"""CPU time and memory of a round at a large size, and at a tenth of it.

python tests/bench/scale.py
"""

import random
import shutil
import tempfile
from pathlib import Path

from speed import measure

from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import SAMPLE_CODE, ScriptedReply, StandIn

WORDS = ["".join(random.Random(n).choices("abcdeilmnoprstu", k=7)) for n in range(4000)]


def line(rng):
    return "{} = {}({}, {})".format(*rng.sample(WORDS, 4))


def diff(rig, size):
    rng = random.Random(1)
    hunks = (
        f"diff --git a/f{n}.py b/f{n}.py\n--- a/f{n}.py\n+++ b/f{n}.py\n@@ -0,0 +1,135 @@\n"
        + "".join(f"+{line(rng)}\n" for _ in range(135))
        for n in range(size * 100)
    )
    return [rig.write("change.diff", "".join(hunks))]


def files(rig, size):
    rng = random.Random(1)
    for n in range(size * 200):
        rig.write(f"src/d{n % 40}/f{n}.py", "".join(f"{line(rng)}\n" for _ in range(30)))
    return ["src"]


def answers(rig, size):
    rng = random.Random(1)
    lines = [line(rng) for _ in range(size * 100)]
    findings = (
        f"### [low] {' '.join(rng.sample(WORDS, 6))}\nQuote: {each}\nWhy: {' '.join(rng.sample(WORDS, 110))}\n\n"
        for each in lines
    )
    rig.vendor.script("*", ScriptedReply("".join(findings) + "REVIEW-COMPLETE"))
    return [rig.write("a.py", "\n".join(lines))]


def stored_rounds(rig, size):
    rig.run("review", "users.py")
    first = rig.round()
    for n in range(size * 100):
        for place in (first.parent, rig.home / ".manyeyes/rounds"):
            shutil.copytree(place / first.name, place / f"20260101T000000Z-{n:04x}")
    return ["users.py"]


CASES = {
    "a 5 MB diff": diff,
    "2,000 files": files,
    "three answers of 1 MB": answers,
    "1,000 stored rounds": stored_rounds,
}

if __name__ == "__main__":
    for name, prepare in CASES.items():
        figures = []
        for size in (1, 10):
            with tempfile.TemporaryDirectory() as folder, StandIn() as vendor:
                rig = Rig(Path(folder), vendor)
                rig.write("users.py", SAMPLE_CODE)
                rig.channels(a=rig.api("a"), b=rig.api("b"), c=rig.api("c", context_tokens=200_000))
                _, cpu, memory = measure(rig, rig.argv("review", *prepare(rig, size)))
                figures.append(f"{cpu:5.2f} s {memory:4.0f} MB")
        print(f"{name:22} a tenth: {figures[0]}   whole: {figures[1]}", flush=True)
