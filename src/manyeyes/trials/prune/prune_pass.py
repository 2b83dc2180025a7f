"""A prune pass as it is saved: its steps, what was approved, and how far it has come."""

from dataclasses import asdict, dataclass, field

from manyeyes.core.lookup import Json
from manyeyes.core.problems import bad_config, bad_input, nearest
from manyeyes.core.wording import columns, count, dollars, duration
from manyeyes.state.store import SCHEMA, Store
from manyeyes.trials.store import STORE, TrialStore, refused

OPEN = ("planned", "approved")
_MEASURES = ("rollouts", "seconds", "tokens", "cost_usd")


@dataclass
class PruneStep:
    """Removes `replaces`; as a swap, it puts the candidate `name` in their place."""

    name: str
    replaces: list[str]
    swap: bool
    hashes: dict[str, str]  # by path, of the items that it concerns
    why: str
    tasks: list[str] = field(default_factory=list)
    rollouts: int = 0
    state: str = "planned"  # or approved, skipped, blocked, done
    verdict: str = ""
    spent: Json = field(default_factory=lambda: dict.fromkeys(_MEASURES, 0))


@dataclass
class PrunePass:
    scope: str  # routine, all or named
    channel: str
    model: str
    models: list[str]  # --set
    billing: str
    max_rollouts: int
    usual: Json  # of one rollout: seconds, tokens, cost_usd
    steps: list[PruneStep]
    ended: str = ""  # finished or cancelled

    @property
    def state(self) -> str:
        return self.ended or ("approved" if any(s.state in ("approved", "done") for s in self.steps) else "planned")

    @property
    def spent(self) -> Json:
        return {name: sum(step.spent[name] for step in self.steps) for name in _MEASURES}

    def estimate(self, *states: str) -> Json:
        rollouts = sum(step.rollouts for step in self.steps if step.state in states)
        return {"rollouts": rollouts} | {name: one and one * rollouts for name, one in self.usual.items()}

    def as_json(self) -> Json:
        totals = {"estimate": self.estimate(*OPEN, "done"), "spent": self.spent}
        return {"schema": SCHEMA, "state": self.state, **asdict(self), **totals}

    def lines(self) -> list[str]:
        rows = [("ITEM", "TASKS", "ROLLOUTS", "STATE", "")]
        for step in self.steps:
            name = f"{step.name} for {', '.join(step.replaces)}" if step.swap else step.name
            rows.append((name, str(len(step.tasks)), str(step.rollouts), step.verdict or step.state, step.why))
        billing = "PAID" if self.billing == "paid" else self.billing
        totals = [("Estimate", f"{in_words(self.estimate(*OPEN, 'done'))} ({billing})")]
        totals += [("Spent", in_words(self.spent))] if self.spent["rollouts"] else []
        heading = f"Prune pass ({self.scope}) with {self.channel} {self.model}".rstrip()
        return [f"{heading}: {self.state}", *columns(rows), *columns(totals, ""), *self._next()]

    def _next(self) -> list[str]:
        if self.ended:
            return []
        waiting = [f"approve {step.name}" if step.swap else "approve" for step in self.steps if step.state == "planned"]
        verbs = ["run"] * any(step.state == "approved" for step in self.steps) + list(dict.fromkeys(waiting))
        return [f"Next: manyeyes trial prune {verb}" for verb in verbs] or ["There is nothing to measure."]


def in_words(amounts: Json) -> str:
    size = f"{count(amounts['rollouts'], 'rollout')}, {duration(amounts['seconds'])}"
    return f"{size}, {amounts['tokens']:,.0f} tokens, {dollars(amounts['cost_usd'])}"


def load_pass(store: TrialStore) -> PrunePass | None:
    saved = _file(store).read()
    try:
        steps = [PruneStep(**step) for step in saved.pop("steps", ())]
        return PrunePass(**saved, steps=steps) if saved else None
    except TypeError:
        raise bad_config(f"{STORE}/results/prune.json is damaged", "Delete it, and plan again.") from None


def open_pass(store: TrialStore) -> PrunePass:
    if (found := load_pass(store)) is None or found.ended:
        detail = f"the prune pass is {found.ended}" if found else "there is no prune plan"
        raise refused(detail, "Run `manyeyes trial prune plan`.")
    return found


def save_pass(store: TrialStore, saved: PrunePass) -> PrunePass:
    _file(store).write(asdict(saved))
    return saved


def approve(store: TrialStore, swap: str | None) -> PrunePass:
    """All the removals at once, or one swap."""
    plan = open_pass(store)
    swaps = [step.name for step in plan.steps if step.swap]
    if swap and swap not in swaps:
        close = nearest(swap, swaps) if swaps else ""
        raise bad_input(f"the plan has no swap '{swap}'. {close}".strip(), "Removals are approved without a name.")
    waiting = [step for step in plan.steps if step.state in OPEN]
    chosen = [step for step in waiting if (step.swap and step.name == swap if swap else not step.swap)]
    if not chosen:
        raise refused(
            "there is nothing to approve", "A swap is approved by its name; see `manyeyes trial prune status`."
        )
    for step in chosen:
        step.state = "approved"
    return save_pass(store, plan)


def cancel(store: TrialStore) -> PrunePass:
    plan = open_pass(store)
    plan.ended = "cancelled"
    return save_pass(store, plan)


def swap_candidates(store: TrialStore) -> list[str]:
    plan = load_pass(store)
    return [step.name for step in plan.steps if step.swap] if plan and not plan.ended else []


def _file(store: TrialStore) -> Store:
    return Store(store.path("results", "prune.json"))
