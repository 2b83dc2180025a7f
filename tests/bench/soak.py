"""Seeded rounds through the CLI, with random panels, faults, signals and planted secrets.

python tests/bench/soak.py [--rounds 200] [--first 0] [--jobs 4]
"""

import argparse
import contextlib
import json
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from soak_panel import ERRORS, WHOLE, make_panel, make_secrets

from manyeyes.testing.rig import Ran, Rig
from manyeyes.testing.standin import SAMPLE_CODE, StandIn

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL)
EXIT_CODES = (0, 1, 2, 3, 4, 5, 130)
TELLING_CHARS = 20  # so much of a secret is a leak
UNBILLED = (*ERRORS, "leaky_error", "proxy_page", "garbage")


class Trial:
    """One round, and its resumption. `faults` gathers the broken promises, and `seen` what was exercised."""

    def __init__(self, seed, rig):
        self.rig, self.rng = rig, random.Random(seed)
        self.secrets = make_secrets(self.rng)
        self.panel = make_panel(self.rng, rig, self.secrets)
        self.args = self._review_args()
        self.faults, self.seen = [], Counter()
        self.acknowledged = {}  # by channel, how often it had been called by then
        rig.env |= {"SOAK_API_KEY": self.secrets["key"], "DEPLOY_TOKEN": self.secrets["ambient"]}

    def play(self):
        number = self.rng.choice(SIGNALS) if self.rng.random() < 0.5 else None
        ran = self._step(self.args, number)
        if number or ran.code == 4:
            if self.rng.random() < 0.25:
                self._step(["resume", "--json"], self.rng.choice(SIGNALS))
            ran = self._step(["resume", "--json"], None)
            self._expect(ran.code != 2 or not self._calls(), f"cannot be resumed: {ran.stderr[-300:]}")
        self.seen[f"verdict {self._result().get('verdict', 'none')}"] += 1
        self.seen["calls"] += self._calls()

    def _review_args(self):
        rng, args = self.rng, ["review", "users.py", "--max-cost", "50"]
        planted = [place for place in ("material", "question", "key") if rng.random() < 0.25]
        lines = [f'{place}_value = "{self.secrets[place]}"\n' for place in planted if place != "question"]
        self.rig.write("users.py", SAMPLE_CODE + "".join(lines))
        if "question" in planted:
            args += ["--question", f"Is {self.secrets['question']} used safely?"]
        options = (
            (["--mask-secrets"], 0.85),
            (["--json"], 0.5),
            (["--fail-on", "high"], 0.2),
            (["--quorum", "1"], 0.1),
        )
        return args + [word for words, chance in options if rng.random() < chance for word in words]

    def _step(self, args, number):
        before = {name: len(member.requests()) for name, member in self.panel.items()}
        ran = self._run(args, number)
        self.seen[args[0]] += 1
        self._check_processes()
        self._check_exit(ran, number)
        self._check_secrets(ran)
        self._check_answers(ran, before, killed=ran.code == -signal.SIGKILL)
        self._check_verdict(ran, args, number)
        return ran

    def _run(self, args, number):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.rig.work, "env": self.rig.env, "encoding": "utf-8", "start_new_session": True}
        # Counting calls, and not only seconds, spreads the signals over the round on a machine of any speed.
        calls, pause = self._calls() + self.rng.choice([0, 1, 1, 2, 3]), self.rng.random() ** 2
        with subprocess.Popen(self.rig.argv(*args), **streams, **options) as run:
            if number:
                deadline = time.monotonic() + 10
                while self._calls() < calls and run.poll() is None and time.monotonic() < deadline:
                    time.sleep(0.02)
                time.sleep(pause * 0.8)
                self.seen[number.name] += run.poll() is None
                run.send_signal(number)
            try:
                stdout, stderr = run.communicate(timeout=120)
            except subprocess.TimeoutExpired:
                run.kill()
                stdout, stderr = run.communicate()
                self._expect(False, "it never ended")
        return Ran(run.returncode, stdout, stderr)

    def _check_processes(self):
        deadline = time.monotonic() + 8
        while (left := self._processes()) and time.monotonic() < deadline:
            time.sleep(0.2)
        self._expect(not left, f"orphans: {[process.info['cmdline'] for process in left]}")
        for process in left:
            with contextlib.suppress(psutil.Error):
                for each in (*process.children(recursive=True), process):
                    each.kill()

    def _processes(self):
        ours = f"{self.rig.folder}/"
        return [each for each in psutil.process_iter(["cmdline"]) if ours in " ".join(each.info["cmdline"] or [])]

    def _check_exit(self, ran, number):
        # Before Python has started the product, and after it has finished, a signal has its default effect.
        by_signal = number and ran.code == -number and (number == signal.SIGKILL or not self._left_running(ran))
        self._expect(ran.code in EXIT_CODES or by_signal, f"exit {ran.code}: {ran.stderr[-300:]}")
        self._expect("crash:" not in ran.output, f"a crash: {ran.output[-300:]}")
        in_python_s_start = number == signal.SIGINT and (ran.code < 0 or "manyeyes" not in ran.output)
        self._expect("Traceback" not in ran.output or in_python_s_start, f"traceback: {ran.stderr[-900:]}")

    def _left_running(self, ran):
        return bool(ran.output) and "Traceback" not in ran.output and self._result().get("state") == "running"

    def _check_secrets(self, ran):
        places = {"the console": ran.output}
        places |= {f"a request to {name}": "".join(member.requests()) for name, member in self.panel.items()}
        for folder in (self.rig.work / "reviews", self.rig.home, self.rig.folder / "tmp"):
            files = (path for path in folder.rglob("*") if path.is_file())
            for path in files:
                # The cache of compiled templates is binary, and is searched like any other file.
                places[str(path.relative_to(self.rig.folder))] = path.read_text("utf-8", errors="replace")
        for kind, secret in self.secrets.items():
            pieces = [secret[at : at + TELLING_CHARS] for at in range(len(secret) - TELLING_CHARS + 1)]
            for place, text in places.items():
                self._expect(not any(piece in text for piece in pieces), f"the {kind} secret is in {place}")
        for place, text in places.items():
            if place.endswith(".json"):
                self._expect(isinstance(_strict_json(text), dict), f"{place} is not valid JSON")

    def _check_answers(self, ran, before, *, killed):
        for name in re.findall(r"(?m)^  (\w+) +done \(", ran.output):
            self.acknowledged.setdefault(name, len(self.panel[name].requests()))
            self.seen["answers"] += 1
        result = self._result()
        counted = {each["channel"] for each in result.get("reviewers", []) if each["counts"]}
        for name, calls in self.acknowledged.items():
            self._expect(len(self.panel[name].requests()) == calls, f"{name} was called again after its answer")
            self._expect(killed or name in counted, f"the answer of {name} is not in the result")
            path = self.rig.round() / "answers" / f"{name}.md"
            self._expect(
                path.exists() and "REVIEW-COMPLETE" in path.read_text(), f"the answer of {name} is not on disk"
            )
        for name, member in self.panel.items():
            billed = [play for play in member.played()[before[name] :] if play not in UNBILLED]
            self._expect(not member.paid or len(billed) < 2, f"{name} was bought twice: {billed}")

    def _check_verdict(self, ran, args, number):
        result = self._result()
        if "--json" in args and ran.code >= 0 and (ran.stdout or not number):
            self._expect(isinstance(_strict_json(ran.stdout), dict), f"stdout is not one document: {ran.stdout[-200:]}")
        counted = [each["channel"] for each in result.get("reviewers", []) if each["counts"]]
        plays = [self.panel[name].played()[-1] for name in counted]
        self._expect(set(plays) <= set(WHOLE), f"a spoiled answer counts: {plays}")
        self._expect(set(plays) <= {"clean"} or result["findings"], f"a finding is lost: {plays}")
        if result.get("verdict") == "clean":
            needed = 1 if "seat1" not in self.panel or "--quorum" in self.args else 2
            self._expect(plays.count("clean") == len(plays) >= needed, f"falsely clean: {plays}")
        self._expect(ran.code != 0 or result.get("verdict") in ("clean", "findings"), "exit 0 without a verdict")

    def _result(self):
        paths = list((self.rig.work / "reviews").glob("[0-9]*/result.json"))
        return (_strict_json(paths[0].read_text("utf-8")) or {}) if paths else {}

    def _calls(self):
        return len(self.rig.vendor.calls()) + len(list(self.rig.folder.glob("ledgers/*/*.json")))

    def _expect(self, holds, fault):
        if not holds and fault not in self.faults:
            self.faults.append(fault)


def _strict_json(text):
    with contextlib.suppress(ValueError):
        return json.loads(text, parse_constant=int)  # NaN and Infinity are not JSON
    return None


def run_round(seed):
    with tempfile.TemporaryDirectory(prefix="soak-") as folder, StandIn() as vendor:
        trial = Trial(seed, Rig(Path(folder), vendor))
        trial.play()
    return trial


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in (("--rounds", 200), ("--first", 0), ("--jobs", 4)):
        parser.add_argument(flag, type=int, default=default)
    args = parser.parse_args()
    seeds, seen, failed = range(args.first, args.first + args.rounds), Counter(), 0
    with ThreadPoolExecutor(args.jobs) as pool:
        for seed, trial in zip(seeds, pool.map(run_round, seeds), strict=True):
            seen += trial.seen
            failed += bool(trial.faults)
            for fault in trial.faults:
                print(f"seed {seed}: {fault}", flush=True)
    print(f"{failed} of {args.rounds} rounds failed;", ", ".join(f"{name} {seen[name]}" for name in sorted(seen)))
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
