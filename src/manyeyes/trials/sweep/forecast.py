"""What a rollout is likely to take, from this repository's own history."""

from statistics import fmean
from typing import NamedTuple

from manyeyes.core.channel import Channel
from manyeyes.trials.results import load_sweeps, result_files
from manyeyes.trials.store import TrialStore

USUAL_SECONDS, USUAL_TOKENS = 120, 150_000
OUTPUT_SHARE = 0.05  # an agent mostly rereads its context


class RolloutForecast(NamedTuple):
    seconds: float
    tokens: float
    cost_usd: float | None  # None: unknown


def forecast(store: TrialStore, channel: Channel) -> RolloutForecast:
    agent = (channel.name, channel.model)
    sweeps = [s for s in load_sweeps(result_files(store)) if (s.start["channel"], s.start["model"]) == agent]
    rows = [row for sweep in sweeps for row in sweep.rows if row["valid"]][-200:]

    def usual(name: str) -> float | None:
        known = [row[name] for row in rows if row.get(name)]
        return fmean(known) if known else None

    tokens = usual("tokens") or USUAL_TOKENS
    priced = channel.price and channel.price.of(int(tokens * (1 - OUTPUT_SHARE)), int(tokens * OUTPUT_SHARE))
    return RolloutForecast(
        usual("seconds") or USUAL_SECONDS, tokens, (usual("cost_usd") or priced or None) if channel.paid else 0
    )
