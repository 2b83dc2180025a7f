"""Sweeps made in memory, and the simulation that runs them through the product's scoring."""

import itertools
import random
from collections import Counter

import msgspec

from manyeyes.trials.records import Rollout, SweepStart
from manyeyes.trials.results import RecordedSweep
from manyeyes.trials.scoring.score import score_sweeps

MIX = ((0.30, 0.90, 1.0), (0.45, 0.25, 0.75), (0.25, 0.02, 0.25))  # share of tasks, lowest and highest pass rate
MEAN_RATE = sum(share * (low + high) / 2 for share, low, high in MIX)
_clock = itertools.count(1)


def made(passes, phase="confirm", mode="add", k=3, **facts):
    """`passes` is (base, cand) for each task: a list for tasks 1, 2 and so on, or a dict by task."""
    passes = passes if isinstance(passes, dict) else {str(at): pair for at, pair in enumerate(passes, 1)}
    items = {
        "add": {"base": [], "cand": ["careful"]},
        "remove": {"base": ["careful"], "cand": []},
        "swap": {"base": ["old"], "cand": ["careful"]},
    }[mode]
    at = next(_clock)
    start = {"record": "start", "schema": 1, "sweep": f"s{at}", "key": f"k{at}", "started_at": at, "shard": [1, 1]}
    start |= {"candidate": "careful", "kind": "skill", "mode": mode, "replaces": items["base"], "phase": phase}
    start |= {"k": k, "tasks": list(passes), "theme_tasks": [], "jobs": len(passes) * k * 2, "workers": 1, "cpus": 2}
    start |= {"channel": "claude", "model": "sonnet", "shows_firing": True}
    start |= {"hashes": {"base": "b", "cand": "c", "candidate": "i", "tasks": dict.fromkeys(passes, "v")}}
    start |= {"thresholds": {"tolerance": 0.34, "max_invalid": 0.1, "loss_margin": 0.15}}
    usual = {"record": "rollout", "valid": True, "reason": None, "seconds": 60, "load": 1, "tokens": 1000}
    usual |= {"cost_usd": 0.25, "cli_version": "2.1.0"}
    rows = [
        usual
        | {"task": task, "arm": arm, "repeat": repeat, "pass": repeat <= passed}
        | {"fired": items[arm], "visible": items[arm]}
        for task, pair in passes.items()
        for repeat in range(1, k + 1)
        for arm, passed in zip(("base", "cand"), pair, strict=True)
    ]
    return RecordedSweep(msgspec.convert(start | facts, SweepStart), msgspec.convert(rows, list[Rollout]), "done")


def simulate(tasks, points, experiments, mode="add", seed=1):
    """The share of each final verdict for an item that is worth `points`, on a fresh suite each time."""
    dice = random.Random(f"{seed} {tasks} {points} {mode}")
    verdicts = Counter(_experiment(dice, tasks, points / 100 / (1 - MEAN_RATE), mode) for _ in range(experiments))
    return Counter({verdict: number / experiments for verdict, number in verdicts.items()})


def _experiment(dice, tasks, failures_removed, mode):
    kinds = dice.choices(MIX, [share for share, _, _ in MIX], k=tasks)
    without = {str(at): dice.uniform(low, high) for at, (_, low, high) in enumerate(kinds)}
    weak = [task for task, rate in without.items() if rate < MIX[0][1]]
    theme = dice.sample(weak, min(2, len(weak))) if mode == "add" else []

    def sweep(phase, names):
        passes = {}
        for name in names:
            rates = [without[name], without[name] + failures_removed * (1 - without[name])]
            pair = [sum(dice.random() < rate for _ in range(3)) for rate in rates]
            passes[name] = pair if mode == "add" else pair[::-1]
        return made(passes, phase, mode, theme_tasks=theme)

    score = score_sweeps([confirm := sweep("confirm", without)])
    if score.verdict == "RECHECK":
        score = score_sweeps([confirm, sweep("recheck", score.recheck_tasks)])
    return score.verdict
