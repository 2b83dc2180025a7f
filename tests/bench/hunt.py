"""CPU time and requests of `hunt run` on stand-ins, with three lanes:  python tests/bench/hunt.py [PRS...]"""

import resource
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import SAMPLE_CODE, StandIn
from manyeyes.testing.standin.github import GitHubStandIn


def cpu_of_children():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(pulls):
    with tempfile.TemporaryDirectory() as folder, StandIn() as vendor, GitHubStandIn("a-token-for-this") as github:
        rig, merged = Rig(Path(folder), vendor), datetime.now(UTC) - timedelta(hours=1)
        rig.channels(**{name: rig.api(name) for name in "abc"})
        for number in range(1, pulls + 1):
            github.add_pull("o/r", number, {"users.py": (None, f"{SAMPLE_CODE}# {number}\n")}, merged_at=merged)
        before = cpu_of_children()
        result = rig.run("hunt", "run", "o/r", "--json", env=github.env, seconds=1800).json
        assert result["reviewed"] == len(result["findings"]) == pulls, result["problems"]
        return cpu_of_children() - before, len(github.requests), len(vendor.calls())


if __name__ == "__main__":
    print("  PRs   CPU s  GitHub requests  model calls")
    for size in map(int, sys.argv[1:] or (100, 1000)):
        print("{:5} {:7.1f} {:16} {:12}".format(size, *measure(size)), flush=True)
