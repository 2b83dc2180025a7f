"""What a sweep's rollouts show, and whether they can be trusted."""

from collections import Counter
from collections.abc import Iterator

from manyeyes.core.lookup import Json
from manyeyes.core.wording import count, some_of
from manyeyes.trials.results import Sweep
from manyeyes.trials.scoring.exact import PassCounts

HEAVY_LOAD = 3  # runnable processes for each CPU
_ENDINGS = {
    "unfinished": "The sweep, or a shard of it, has not finished.",
    "incomplete": "The sweep stopped before it was complete.",
    "truncated": "The sweep was cut short by --max-cost.",
}


class Evidence:
    def __init__(self, sweep: Sweep) -> None:
        self.sweep, self.facts = sweep, sweep.start
        self.valid = [row for row in sweep.rows if row["valid"]]
        self.invalid = [row for row in sweep.rows if not row["valid"]]
        self.shows_firing: bool = self.facts["shows_firing"]
        added = [] if self.facts["mode"] == "remove" else [self.facts["candidate"]]
        self._items = {"base": set(self.facts["replaces"]), "cand": set(added)}
        runs = Counter((row["task"], row["arm"]) for row in self.valid)
        passes = Counter((row["task"], row["arm"]) for row in self.valid if row["pass"])
        self.tallies = {
            task: PassCounts(passes[task, "base"], runs[task, "base"], passes[task, "cand"], runs[task, "cand"])
            for task in self.facts["tasks"]
        }
        reached = {row["task"] for row in self.valid if self._items[row["arm"]] & _visible(row)}
        self.exposed = [task for task in self.tallies if task in reached or not self.shows_firing]
        # The other tasks ran identical arms, or have yet to run in both.
        self.judged = {task: t for task in self.exposed if (t := self.tallies[task]).base_runs and t.cand_runs}

    def times_fired(self, name: str, arm: str) -> int:
        return sum(row["arm"] == arm and name in (row.get("fired") or ()) for row in self.valid)

    def never_fired(self, arm: str) -> list[str]:
        """Of the items that only this arm has."""
        return [name for name in sorted(self._items[arm]) if self.shows_firing and not self.times_fired(name, arm)]

    def firing(self) -> Json:
        """For each arm, the valid rollouts in which an item that only it has was visible, or fired."""
        known: Json = {"known": self.shows_firing}
        for arm, names in self._items.items():
            rows = [row for row in self.valid if row["arm"] == arm]
            visible = sum(bool(names & _visible(row)) for row in rows)
            fired = sum(bool(names.intersection(row.get("fired") or ())) for row in rows)
            counts = {"visible": visible, "fired": fired}
            known[arm] = {"rollouts": len(rows)} | (counts if self.shows_firing else dict.fromkeys(counts))
        return known

    def overloaded(self, times_cpus: float) -> int:
        limit = times_cpus * self.facts["cpus"]
        return sum((row.get("load") or 0) > limit for row in self.sweep.rows) if self.facts["workers"] > 1 else 0

    def doubts(self) -> Iterator[str]:
        """Every reason why the sweep cannot be scored."""
        rows, limit = len(self.sweep.rows), self.facts["thresholds"]["max_invalid"]
        yield from self._gaps()
        # One fault is a large share of a small sweep, and its retry has made up for it.
        if len(self.invalid) > max(1, limit * rows + 1e-9):
            yield f"{len(self.invalid)} of {rows} rollouts were invalid; the limit is {limit:.0%}."
        if self.shows_firing and (unknown := sum(row.get("fired") is None for row in self.valid)):
            yield f"What fired is unknown for {count(unknown, 'rollout')}."
        versions = sorted({row["cli_version"] for row in self.valid if row.get("cli_version")})
        if self.shows_firing and len(versions) > 1:
            yield f"The agent's version changed during the sweep: {some_of(versions)}."
        if (heavy := self.overloaded(HEAVY_LOAD)) > limit * rows + 1e-9:
            yield f"{heavy} of {rows} rollouts ran on an overloaded machine; lower --parallel."
        if self.facts["hashes"]["base"] == self.facts["hashes"]["cand"]:
            yield "Both arms had the same harness."

    def _gaps(self) -> Iterator[str]:
        k, begun = self.facts["k"], {row["task"] for row in self.sweep.rows}
        if self.sweep.status != "done":
            yield _ENDINGS.get(self.sweep.status, _ENDINGS["incomplete"])
        if not self.valid:
            yield "It measured nothing: no rollout was valid."
            return
        if len(self.valid) < self.facts["jobs"]:
            yield f"It has {len(self.valid)} of {self.facts['jobs']} valid rollouts."
        if missing := [task for task in self.tallies if task not in begun]:
            yield f"Not run: {named(missing)}."
        if short := [task for task, t in self.tallies.items() if task in begun and min(t.base_runs, t.cand_runs) < k]:
            yield f"Short of {count(k, 'usable attempt')} in an arm: {named(short)}."


def named(tasks: list[str]) -> str:
    return f"task{'s' * (len(tasks) > 1)} {some_of(tasks, 8)}"


def _visible(row: Json) -> set[str]:
    return {*(row.get("visible") or ()), *(row.get("fired") or ())}
