"""Per-task pass rates of today's harness. They only pick tasks, and never enter a score."""

import time
from collections.abc import Mapping

from manyeyes.state.store import Store
from manyeyes.trials.store import TrialStore


def keep_baseline(
    store: TrialStore, rates: Mapping[str, float | None], *, harness_hash: str, model: str | None
) -> None:
    _file(store).write({"at": time.time(), "harness": harness_hash, "model": model, "rates": dict(rates)})


def baseline_rates(store: TrialStore, *, harness_hash: str, model: str | None) -> dict[str, float]:
    """Empty once it is too old, or the harness or the model has changed."""
    kept = _file(store).read()
    fresh = kept and time.time() - kept["at"] < store.config.baseline_days * 86_400
    return dict(kept["rates"]) if fresh and (kept["harness"], kept["model"]) == (harness_hash, model) else {}


def _file(store: TrialStore) -> Store:
    return Store(store.path("results", "baseline.json"))
