"""`manyeyes stats`: who earns a seat."""

from collections import Counter, defaultdict
from statistics import median

from manyeyes.core.lookup import Json
from manyeyes.core.problems import bad_config
from manyeyes.core.remembered import RememberedCall, RememberedRound
from manyeyes.core.wording import columns, count, dollars, duration
from manyeyes.record.console import Console
from manyeyes.state import history


def stats(console: Console, *, as_json: bool) -> None:
    try:
        summaries = list(history.summaries())
        dismissed = {each.id for each in history.dismissals()}
    except OSError as error:
        raise bad_config(f"the history cannot be read: {error}", "Check the home folder.") from None
    damaged = summaries.count(None)
    channels = _by_channel([summary for summary in summaries if summary], dismissed)
    if as_json:
        console.print_json({"schema": 1, "rounds": len(summaries) - damaged, "damaged": damaged, "channels": channels})
        return
    head = ("CHANNEL", "CALLS", "VALID", "TIME", "COST", "FINDINGS", "ONLY IT", "DISMISSED", "MISQUOTED")
    rows = [_cells(name, channel) for name, channel in channels.items()]
    console.say("\n".join(columns([head, *rows], "")) if rows else "No round has been run yet.")
    if rows:
        unread = f"; {damaged} more could not be read" if damaged else ""
        console.say(f"\nOver {count(len(summaries) - damaged, 'round')}{unread}. TIME is the median; COST the total.")


def _by_channel(summaries: list[RememberedRound], dismissed: set[str]) -> dict[str, Json]:
    calls: dict[str, list[RememberedCall]] = defaultdict(list)
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for summary in summaries:
        for call in summary.calls:
            if call.problem != "cancelled" and not call.never_read:  # neither says anything about the channel
                calls[call.channel].append(call)
        had_rivals = len({call.channel for call in summary.calls if call.counts}) > 1
        for finding in summary.findings:
            quotes = dict(finding.by)
            for channel, status in quotes.items():
                tallies[channel].update(
                    findings=1,
                    only_it=had_rivals and len(quotes) == 1,
                    dismissed=finding.id in dismissed,
                    quoted=status != "none",
                    misquoted=status == "not_found",
                )
    return {name: _row(calls[name], tallies[name]) for name in sorted(calls)}


def _row(calls: list[RememberedCall], tally: Counter[str]) -> Json:
    costs = [call.cost_usd for call in calls]
    return {
        "calls": len(calls),
        "valid_rate": sum(call.counts for call in calls) / len(calls),
        "median_seconds": median(call.seconds for call in calls),
        "cost_usd": None if None in costs else round(sum(cost or 0 for cost in costs), 6),
        "findings": tally["findings"],
        "only_it": int(tally["only_it"]),
        "dismissed_rate": tally["dismissed"] / tally["findings"] if tally["findings"] else None,
        "misquoted_rate": tally["misquoted"] / tally["quoted"] if tally["quoted"] else None,
    }


def _cells(name: str, row: Json) -> tuple[str, ...]:
    calls = str(row["calls"]), _percent(row["valid_rate"]), duration(row["median_seconds"]), dollars(row["cost_usd"])
    shares = _percent(row["dismissed_rate"]), _percent(row["misquoted_rate"])
    return name, *calls, str(row["findings"]), str(row["only_it"]), *shares


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"
