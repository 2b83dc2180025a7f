"""The open pulls, several at a time, each as one review round, under one budget."""

import asyncio
import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from manyeyes.channels.cost import Estimate, likely_cost
from manyeyes.channels.plan import Plan
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Problem, StopError
from manyeyes.core.result import Result
from manyeyes.documents.material import Material
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.forges.github.client import GitHub
from manyeyes.forges.github.pulls import read_pull
from manyeyes.hunt import rows
from manyeyes.hunt.discovery import MergedPull
from manyeyes.hunt.ledger import PullLedger, state_trouble
from manyeyes.record.console import Console
from manyeyes.record.folder import new_folder
from manyeyes.review.ending import recorded
from manyeyes.review.opening import new_round, stored_round
from manyeyes.review.options import Options
from manyeyes.review.run import run_round
from manyeyes.review.store import RoundStore
from manyeyes.state.store import Store
from manyeyes.workspace.changes import ChangeChoice, read_changes
from manyeyes.workspace.git import Git

AT_ONCE = 4
SMALLEST_TOKENS = 1_000

Job = tuple[PullLedger, MergedPull]


class PullSweep:
    def __init__(
        self, context: Context, engine: Engine, github: GitHub, options: Options, plan: Plan, exclude: Sequence[str]
    ) -> None:
        self._context, self._engine, self._github = context, engine, github
        self._options, self._plan, self._exclude = options, plan, exclude
        self._environment = context.environment()
        self._promised = 0.0  # the likely cost of the rounds in flight
        self._cheapest = sum(likely_cost(seat.channel, SMALLEST_TOKENS) or 0 for seat in plan.seats)
        self._halt: Problem | None = None
        self.rows: dict[tuple[str, str], Json] = {}

    async def run(self, jobs: Sequence[Job]) -> None:
        self.rows = {
            (ledger.target.name, pull.id): rows.left(ledger.target, pull, "not reached") for ledger, pull in jobs
        }
        waiting = iter(jobs)
        async with asyncio.TaskGroup() as group:
            for _ in range(AT_ONCE):
                group.create_task(self._work(waiting))
        # What was promised to rounds in flight may have been more than they spent.
        put_off = {key for key, row in self.rows.items() if row["reason"] == "over_budget"}
        await self._work((ledger, pull) for ledger, pull in jobs if (ledger.target.name, pull.id) in put_off)

    async def _work(self, jobs: Iterator[Job]) -> None:
        for ledger, pull in jobs:
            try:
                row = await self._review(ledger, pull)
            except StopError as stop:
                row = rows.stopped(ledger.target, pull, stop.problems[0])
                if stop.problems[0].code in ("rate_limited", "disk"):  # every later pull would meet it too
                    self._halt = stop.problems[0]
            except OSError as error:
                row = rows.stopped(ledger.target, pull, state_trouble(error))
            self.rows[ledger.target.name, pull.id] = row
            if row["state"] != "left":
                self._context.console.say(f"  {row['pr']}: {rows.outcome(row)}")
            if (task := asyncio.current_task()) and task.cancelling():  # a round ends in good order when cancelled
                raise asyncio.CancelledError

    async def _review(self, ledger: PullLedger, pull: MergedPull) -> Json:
        target, entry = ledger.target, ledger.entry(pull)
        known = entry.read()
        if "row" in known:  # reviewed by a hunt that died before it could report
            return dict(known["row"])
        folder = Path(known["round"]) if "round" in known else None
        earlier = RoundStore(folder, self._context.console) if folder else None
        result = earlier.published_result() if earlier else None
        if (
            result
            and result.state == "finished"
            and (row := rows.reviewed(target, pull, result, known["secrets"]))["done"]
        ):
            return _noted(entry, row)
        if not self._plan.seats:
            return rows.left(target, pull, "no lane could start")
        if self._halt:
            return rows.stopped(target, pull, self._halt)
        if earlier and earlier.can_carry_on:
            return await self._round(ledger, pull, earlier.folder, None)
        if self._cheapest > self._left():
            return rows.stopped(target, pull, self._over_budget())
        if (material := await self._material(ledger, pull)).pieces:
            return await self._round(ledger, pull, new_folder(self._options.out_folder), material)
        return _noted(entry, rows.skipped(target, pull, material))

    async def _round(self, ledger: PullLedger, pull: MergedPull, folder: Path, material: Material | None) -> Json:
        """Without material, the round in that folder is carried on."""
        context = replace(self._context, console=Console(self._context.console.redactor, None))
        options, entry = replace(self._options, max_cost=max(0, self._left())), ledger.entry(pull)
        # Its answers are kept until the ledger has them: lanes that could not start may have to add theirs.
        store = RoundStore(folder, context.console, keep_sent=True)
        store.open_log(copy.deepcopy(self._environment), newest=False)

        async def work() -> Result:
            if material:
                round_ = new_round(context, self._engine, store, options, material, self._plan)
            else:
                round_ = stored_round(context, self._engine, store, options, self._plan)
            promised = 0.0

            def on_planned(estimate: Estimate) -> None:
                nonlocal promised
                if material:
                    entry.write({"round": str(folder.resolve()), "secrets": rows.secrets(round_.prompts)})
                promised = estimate.likely
                self._promised += promised

            try:
                return await run_round(round_, on_planned)
            finally:
                self._promised -= promised

        async def held_work() -> Result:
            with store.held():
                return await work()

        result = (await recorded(store, held_work())).result
        if result.state in ("refused", "crashed"):
            problem = store.log.problems[-1]
            if problem.code != "over_budget":
                return rows.stopped(ledger.target, pull, problem)
            if material:
                store.discard()
            return rows.stopped(ledger.target, pull, self._over_budget())
        row = _noted(entry, rows.reviewed(ledger.target, pull, result, entry.read().get("secrets", [])))
        if row["done"]:
            store.forget_if_complete()
        return row

    async def _material(self, ledger: PullLedger, pull: MergedPull) -> Material:
        target = ledger.target
        if target.local:
            material = await read_changes(Git(Path(target.name)), ChangeChoice(commit=pull.id, exclude=self._exclude))
            return replace(material, root=target.name)
        material = await read_pull(self._github, target.name, int(pull.id), self._exclude)
        return replace(material, root=f"github/{target.name}", pull=f"{target.name}#{pull.id}")

    def _over_budget(self) -> Problem:
        detail = f"what is left of --max-cost {self._engine.ledger.limit:g} does not cover the likely cost"
        return Problem("over_budget", detail, fix="The next hunt takes them up. Raise --max-cost if they pile up.")

    def _left(self) -> float:
        return self._engine.ledger.unspent - self._promised + 1e-9


def _noted(entry: Store, row: Json) -> Json:
    if row["done"]:
        entry.write({"row": row})
    return row
