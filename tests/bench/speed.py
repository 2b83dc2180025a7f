"""A whole `manyeyes review` beside a bare asyncio + httpx script that makes the same calls to the same stand-in.

python tests/bench/speed.py [REPEATS]
"""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import SAMPLE_CODE, StandIn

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


def measure(rig, argv):
    """Wall seconds, CPU seconds and peak megabytes."""
    told = subprocess.check_output([sys.executable, "-S", "-c", METER, *argv], cwd=rig.work, env=rig.env)
    return tuple(map(float, told.split()))


def compare(reviewers, repeats):
    with tempfile.TemporaryDirectory() as folder, StandIn() as vendor:
        rig = Rig(Path(folder), vendor)
        rig.write("users.py", SAMPLE_CODE)
        rig.providers["standin"] = vendor.provider()
        rig.channels(**{f"r{n}": rig.api(f"r{n}", provider="standin") for n in range(reviewers)})
        ours = rig.argv("review", "users.py")
        measure(rig, ours)  # which also writes the bytecode
        calls = rig.write(
            "calls.json", json.dumps([vendor.url + vendor.calls()[0].path, [c.body for c in vendor.calls()]])
        )
        bare = [sys.executable, rig.write("bare.py", BARE), calls]
        runs = [(measure(rig, ours), measure(rig, bare)) for _ in range(repeats)]
    (wall, cpu, memory), (bare_wall, bare_cpu, _) = (
        map(statistics.median, zip(*side, strict=True)) for side in zip(*runs, strict=True)
    )
    print(f"{reviewers:3} reviewers: {wall:.2f} s against {bare_wall:.2f} s, ratio {wall / bare_wall:.2f}", end=" ")
    print(f"(CPU ratio {cpu / bare_cpu:.2f}), {memory:.0f} MB")


if __name__ == "__main__":
    for count in (12, 200):
        compare(count, int(sys.argv[1]) if sys.argv[1:] else 11)
