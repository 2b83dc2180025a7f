"""How often the verdicts are right: python tests/bench/trial_simulation.py [EXPERIMENTS]

Prints the tables of docs/trial-statistics.md, and exits 1 if a promise is missed.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from made_sweeps import simulate

from manyeyes.trials.scoring.power import detectable

SIZES = (3, 6, 12, 20)


def table(mode, verdict, worths, experiments):
    print(f"\n| {verdict}, by true worth | " + " | ".join(f"{size} tasks" for size in SIZES) + " |")
    print("|---|" + "--:|" * len(SIZES))
    shares = {}
    for points in worths:
        shares[points] = {size: simulate(size, points, experiments, mode)[verdict] for size in SIZES}
        print(f"| +{points} | " + " | ".join(f"{share:.1%}" for share in shares[points].values()) + " |", flush=True)
    return shares


def main(experiments=5000):
    kept = table("add", "KEEP", (0, 20, 30), experiments)
    table("remove", "ACCEPT", (0, 15, 30), experiments)
    print()
    for size in SIZES[1:]:
        points = round(detectable(size * 6) * 100)
        print(f"{size} tasks: the plan names {points} points, kept {simulate(size, points, experiments)['KEEP']:.1%}")
    return 0 if max(kept[0].values()) <= 0.05 and kept[30][12] >= 0.85 else 1


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
