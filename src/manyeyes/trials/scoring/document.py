"""The score as frozen types, field for field as `trial score --json` prints it."""

from msgspec import UNSET, Struct, UnsetType

from manyeyes.trials.records import Hashes


class ArmScore(Struct, frozen=True, kw_only=True):
    passes: int
    runs: int
    rate: float | None  # None if nothing ran


class TaskScore(Struct, frozen=True, kw_only=True):
    task: str
    base: ArmScore
    cand: ArmScore
    delta: float | None  # None until it has run in both arms
    exposed: bool  # the agent could see the change on this task
    theme: bool


class Effect(Struct, frozen=True, kw_only=True):
    """The mean delta of the exposed tasks, as a share, with its interval."""

    delta: float
    low: float
    high: float
    confidence: float
    gain: float  # the sum of the positive deltas
    net_runs: int


class ArmFiring(Struct, frozen=True, kw_only=True):
    """In how many of an arm's valid rollouts an item that only this arm has was visible, and was used."""

    rollouts: int
    visible: int | None = None
    fired: int | None = None


class FiringCounts(Struct, frozen=True, kw_only=True):
    known: bool  # the agent can show what it saw and used
    base: ArmFiring
    cand: ArmFiring


class RolloutFault(Struct, frozen=True, kw_only=True):
    """Why a rollout was invalid."""

    code: str
    detail: str
    fix: str


class SweepProgress(Struct, frozen=True, kw_only=True):
    status: str
    valid: int
    jobs: int
    attempts: int
    running: bool | UnsetType = UNSET  # known only for an unfinished sweep in this repository's store


class Score(Struct, frozen=True, kw_only=True):
    """A verdict, and the figures behind it.

    After a recheck, `tasks`, `effect`, `p` and `firing` stay the confirm's and `rechecked` holds the recheck's tasks.
    `progress`, `invalid`, `cost_usd`, `tokens` and `seconds` are always those of the newest sweep alone.
    """

    schema: int = 1
    verdict: str
    reasons: list[str]
    next: str
    notes: list[str]
    failed_gates: list[str]
    thresholds: dict[str, float]
    candidate: str
    kind: str
    phase: str
    mode: str
    replaces: list[str]
    channel: str
    model: str
    k: int
    hashes: Hashes
    files: list[str]
    recheck_tasks: list[str]
    rollouts_to_settle: int | None
    tasks: list[TaskScore]
    rechecked: list[TaskScore]
    effect: Effect | None
    p: float | None
    p_theme: float | None
    firing: FiringCounts
    invalid: dict[str, int]  # the number of invalid rollouts, by reason
    problems: list[RolloutFault]
    progress: SweepProgress
    cost_usd: float | None
    tokens: float | None
    seconds: float | None
