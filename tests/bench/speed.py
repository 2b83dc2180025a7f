"""A whole `manyeyes review` beside a bare asyncio + httpx script that makes the same calls to the same stand-in.

Each reviewer takes one second, and what a program adds is the rest of its time.

python tests/bench/speed.py [REPEATS]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import SAMPLE_CODE, ScriptedReply, StandIn

REVIEW_SECONDS = 1

BARE = """
import asyncio, json, sys, httpx

async def call(client, url, body):
    text = []
    async with client.stream("POST", url, json=body) as response:
        async for line in response.aiter_lines():
            if line.startswith("data: {"):
                text += [choice["delta"].get("content") or "" for choice in json.loads(line[6:])["choices"]]
    return "".join(text)

async def main():
    url, bodies = json.load(open(sys.argv[1]))
    async with httpx.AsyncClient(timeout=60, limits=httpx.Limits(max_connections=None)) as client:
        assert all(await asyncio.gather(*(call(client, url, body) for body in bodies)))

asyncio.run(main())
"""


# A child's peak memory starts at its parent's size, so a small process does the measuring.
METER = """
import os, sys, time
began = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(rig, argv):
    told = subprocess.check_output([sys.executable, "-S", "-c", METER, *argv], cwd=rig.work, env=rig.env)
    return Run(*map(float, told.split()))


def median_of(runs):
    return Run(*map(statistics.median, zip(*runs, strict=True)))


def compare(reviewers, repeats):
    with tempfile.TemporaryDirectory() as folder, StandIn() as vendor:
        vendor.script("*", ScriptedReply(delay=REVIEW_SECONDS))
        rig = Rig(Path(folder), vendor)
        rig.write("users.py", SAMPLE_CODE)
        rig.providers["standin"] = vendor.provider()
        rig.channels(**{f"r{n}": rig.api(f"r{n}", provider="standin") for n in range(reviewers)})
        review = rig.argv("review", "users.py")
        measure(rig, review)  # which also writes the bytecode

        calls = vendor.calls()
        requests = json.dumps([vendor.url + calls[0].path, [call.body for call in calls]])
        script = [sys.executable, rig.write("bare.py", BARE), rig.write("calls.json", requests)]
        our_runs = []
        bare_runs = []
        for _ in range(repeats):
            our_runs.append(measure(rig, review))
            bare_runs.append(measure(rig, script))

    ours, bare = median_of(our_runs), median_of(bare_runs)
    added, bare_added = ours.seconds - REVIEW_SECONDS, bare.seconds - REVIEW_SECONDS
    print(
        f"{reviewers:3} reviewers: adds {added:.2f} s against {bare_added:.2f} s, ratio {added / bare_added:.2f} "
        f"(CPU ratio {ours.cpu_seconds / bare.cpu_seconds:.2f}), {ours.megabytes:.0f} MB"
    )


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 11
    for count in (12, 200):
        compare(count, repeats)
