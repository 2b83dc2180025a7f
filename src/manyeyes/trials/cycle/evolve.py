"""One cycle: preflight, lint, theme, layer, draft, screen, confirm, act, journal. It goes on from the files."""

from dataclasses import replace

import msgspec

from manyeyes.core.cost import Cost
from manyeyes.core.files import write_whole
from manyeyes.core.lookup import Json
from manyeyes.core.problems import Exit, Problem, StopError, bad_input
from manyeyes.core.wording import dollars, some_of
from manyeyes.engine.context import Context
from manyeyes.engine.engine import Engine
from manyeyes.trials import journal
from manyeyes.trials.cycle.drafting import DraftSubject, choose_drafter, draft_candidate, drafting_task
from manyeyes.trials.cycle.plan import CycleLimits, screen_tasks, show_plan, sweeps_ahead
from manyeyes.trials.cycle.theme_choice import choose_brief
from manyeyes.trials.decisions import moves
from manyeyes.trials.decisions.measuring import measure
from manyeyes.trials.decisions.outcomes import LAYERS, origins, record_outcome
from manyeyes.trials.decisions.standing import Standing, candidate_names, only_cycle, open_sweeps, standing_of
from manyeyes.trials.items.harness import read_candidate, read_harness
from manyeyes.trials.items.item import covers
from manyeyes.trials.items.lint import lint, survey
from manyeyes.trials.judge.calls import Judge
from manyeyes.trials.prune.prune_pass import swap_candidates
from manyeyes.trials.store import STORE, TrialStore, refused
from manyeyes.trials.sweep.baseline import baseline_rates
from manyeyes.trials.sweep.design import SweepOptions, choose_agent
from manyeyes.trials.sweep.run import run_sweep
from manyeyes.trials.tasks.preflight import preflight
from manyeyes.trials.tasks.task import digest, load_tasks, task_folders


async def evolve(
    store: TrialStore, context: Context, engine: Engine, request: SweepOptions, drafter: str = ""
) -> tuple[Json, Exit]:
    with only_cycle(store):
        await _free_checks(store, context, request)
        result = await _Cycle(store, context, engine, request).run(drafter)
    streak, limit = journal.barren_streak(store), store.config.barren_limit
    code = Exit.INCONCLUSIVE if result["verdict"] in ("RERUN", "INCONCLUSIVE") else Exit.DONE
    if request.dry_run:
        context.console.say("Dry run: nothing was spent or changed.", "bold")
        code = Exit.DONE
    elif result["verdict"] in ("KILL", "BARREN") and streak >= limit:
        context.console.say(f"Barren streak: {streak}, and the limit is {limit}. Stop, and harvest more.", "bold")
        code = Exit.FAILED
    return {"schema": 1, "dry_run": request.dry_run, **result, "barren_streak": streak, "barren_limit": limit}, code


async def _free_checks(store: TrialStore, context: Context, request: SweepOptions) -> None:
    """A dry run leaves out the preflight, which may move tasks."""
    if store.is_locked("sweep"):
        raise refused("a sweep is running", "Wait for it; `manyeyes trial score` shows its progress.")
    if not request.dry_run and (await preflight(store, context.console, request.parallel))[1] == Exit.REFUSED:
        raise refused("the preflight had to skip a task", "Start the services that it needs.")
    if (tasks := len(task_folders(store))) < max(1, store.config.min_tasks):
        detail = f"a cycle needs {max(1, store.config.min_tasks)} valid tasks, and there are {tasks}"
        raise StopError(Exit.USAGE, Problem("bad_input", detail, fix="Add some with `manyeyes trial harvest`."))
    remarks = await lint(store, await survey(store), None, ())
    if errors := [str(remark) for remark in remarks if remark.level == "error"]:
        raise refused(some_of(errors, 3), "Mend it; `manyeyes trial lint` shows the rest.")
    for remark in remarks:
        context.console.say(f"Lint: {remark}")


class _Cycle:
    def __init__(self, store: TrialStore, context: Context, engine: Engine, request: SweepOptions) -> None:
        self._engine = engine
        self._store, self._context, self._request, self._say = store, context, request, context.console.say
        self._tasks = load_tasks(store)
        self._limits = CycleLimits(engine.ledger.limit, request.max_rollouts or store.config.max_rollouts)
        self._result: Json = dict.fromkeys(("verdict", "candidate", "theme", "plan", "score"))
        self._result |= {"moves": [], "spent_usd": 0}

    async def run(self, drafter: str) -> Json:
        name = self._request.candidate or _under_way(self._store) or await self._draft(drafter)
        if name:
            await self._try(name)
        return self._result

    async def _draft(self, named: str) -> str | None:
        store, context, request = self._store, self._context, self._request
        judge = Judge(store, context, self._engine, request.dry_run)
        brief = await choose_brief(judge, self._tasks, self._rates())
        if brief is None:
            self._barren(f"No theme has {store.config.min_lessons} unanswered lessons, or 2 failing tasks.")
            return None
        agent, ids = choose_agent(store, context, request.selection), [task.id for task in brief.theme.tasks]
        drafter, task = choose_drafter(context, request.selection, named, agent), drafting_task(store, context, brief)
        self._say(f"Plan: {brief.theme.summary}; {LAYERS[brief.layer]} {', '.join(brief.globs)}".rstrip(), "bold")
        sweeps = sweeps_ahead(store, None, len(self._screened(ids)), len(self._tasks))
        plan = show_plan(
            store,
            context.console,
            agent,
            sweeps,
            self._limits._replace(spent=self._engine.ledger.spent.counted),
            (drafter, task),
        )
        self._result |= {"theme": brief.theme.summary, "plan": plan}
        if request.dry_run:
            return None
        draft, why_not = await draft_candidate(store, self._engine, drafter, task, brief)
        cost = self._engine.ledger.spent
        origin = {"theme": brief.theme.summary, "tasks": ids, "evidence": _evidence(brief), "cost_usd": cost.counted}
        if draft is None:
            self._result["spent_usd"] = cost.usd
            self._barren(
                why_not, theme=brief.theme.summary, evidence=" ".join(_evidence(brief)), cost=dollars(cost.usd)
            )
            return None
        with origins(store).update() as drafts:
            drafts[draft.name] = origin
        store.path("candidate", draft.name).mkdir(parents=True)
        write_whole(store.path("candidate", draft.name, draft.file), draft.text)
        self._say(f"Drafted {STORE}/candidate/{draft.name}/{draft.file}")
        return draft.name

    async def _try(self, name: str) -> None:
        store, context = self._store, self._context
        item, origin = read_candidate(store, name), origins(store).read().get(name, {})
        model = choose_agent(store, context, self._request.selection).model

        def look() -> Standing:
            return standing_of(store, item).today(store).where(lambda s: (s["mode"], s["model"]) == ("add", model))

        known, standing, drafted = [task.id for task in self._tasks], look(), origin.get("cost_usd", 0)
        theme = [task for task in origin.get("tasks", ()) if task in known]
        screened = self._screened(theme or [task.id for task in self._tasks if covers(item, task.patched)])
        screened = known if standing.needs_other_tasks else screened
        first = replace(self._request, phase="screen", candidate=name, tasks=screened, theme_tasks=theme)
        self._result |= {"candidate": name, "theme": origin.get("theme")}
        if not self._result["plan"] and (sweeps := sweeps_ahead(store, standing, len(screened), len(known))):
            self._say(f"Plan: go on with {name}", "bold")
            agent, limits = (
                choose_agent(store, context, first.selection),
                self._limits._replace(spent=drafted + standing.cost_usd),
            )
            self._result["plan"] = show_plan(store, context.console, agent, sweeps, limits)
        if first.dry_run:
            self._result["verdict"] = standing.verdict or None
            if not standing.sweeps:
                await run_sweep(store, context, self._engine, first)
            elif not standing.due(store):
                self._say(f"Nothing is left to measure: the verdict on {name} is {standing.verdict}.")
            return
        standing = await measure(store, context, self._engine, first, look, self._limits.money - drafted)
        whole_cycle = Cost(drafted + standing.cost_usd, known=self._engine.ledger.spent.known)
        self._result |= {
            "verdict": standing.verdict,
            "score": msgspec.to_builtins(standing.score),
            "spent_usd": whole_cycle.usd,
        }
        self._act(standing)

    def _act(self, standing: Standing) -> None:
        store, name, verdict = self._store, standing.item.name, standing.verdict
        if verdict in ("KEEP", "KILL"):
            moved = moves.carry_out(store, standing)
            self._result["moves"] = [move._asdict() for move in moved]
            self._say("\n".join(map(str, moved)), "bold")
            return
        if standing.sweeps[-1].status == "done" and not journal.is_recorded(store, verdict, name, standing.ids):
            record_outcome(store, verdict, standing)
        self._say(
            f"{name} stays a candidate. `manyeyes trial evolve` goes on with it; `trial bury {name}` gives it up."
        )

    def _barren(self, why: str, **facts: str) -> None:
        self._say(f"BARREN: {why}" + ("" if facts else " Nothing was spent."), "bold")
        self._result["verdict"] = "BARREN"
        if not self._request.dry_run:
            journal.record(
                self._store, "BARREN", "", {"decision": f"BARREN. {why}", "suite": f"{len(self._tasks)} tasks", **facts}
            )

    def _screened(self, theme: list[str]) -> list[str]:
        return screen_tasks(theme, [task.id for task in self._tasks], self._rates())

    def _rates(self) -> dict[str, float]:
        """A cycle with nothing to try needs no agent."""
        try:
            model = choose_agent(self._store, self._context, self._request.selection).model
        except StopError as stop:
            if stop.problems[0].code != "no_channel":
                raise
            model = self._store.config.model
        return baseline_rates(self._store, harness_hash=digest(read_harness(self._store)), model=model)


def _evidence(brief: DraftSubject) -> list[str]:
    return [clue.key for clue in brief.theme.clues]


def _under_way(store: TrialStore) -> str | None:
    """The candidate of a swap is prune's."""
    names = [name for name in candidate_names(store) if name not in swap_candidates(store)]
    names = [name for name in names if name in origins(store).read()] or [
        name
        for name in names
        if not open_sweeps(store, read_candidate(store, name)).where(lambda start: start["mode"] == "swap").sweeps
    ]
    if len(names) > 1:
        raise bad_input(f"there are several candidates: {some_of(names)}", "Choose one with --candidate NAME.")
    return names[0] if names else None
