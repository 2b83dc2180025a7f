"""The sentences that every report shares."""

from collections import Counter

from manyeyes.core.answer import SEVERITIES
from manyeyes.core.lookup import Json
from manyeyes.core.wording import count, dollars

_STATES = {
    "running": "still running",
    "interrupted": "interrupted",
    "dry_run": "a dry run, so nothing was reviewed",
    "refused": "nothing was sent, so nothing was reviewed",
    "crashed": "manyeyes crashed",
}


def headline(result: Json) -> str:
    """How many reviews count comes first, whatever else is said."""
    reviews, asked = result["reviews"], result["kind"] == "ask"
    opening = f"{reviews['valid']} of {reviews['seated']} {'answers' if asked else 'reviews'} count"
    if reviews["valid"]:
        opening += f" ({count(reviews['vendors'], 'vendor')})"
    found = "" if asked else _found(result)
    if result["verdict"] == "inconclusive":
        return f"{opening}: INCONCLUSIVE, {_why_inconclusive(result)}" + (f"; {found}" if found else "")
    return opening if asked else f"{opening}: {found or 'clean, no findings'}"


def spending(result: Json) -> str:
    reviewers = result["reviewers"]
    tokens = [sum(reviewer["tokens"][side] or 0 for reviewer in reviewers) for side in ("input", "output")]
    cost = dollars(result["cost_usd"])
    if result["cost_usd"] is None and (known := sum(reviewer["cost_usd"] or 0 for reviewer in reviewers)):
        cost = f"{dollars(known)} and an unknown amount"
    return f"{cost}, {tokens[0]:,} tokens in, {tokens[1]:,} out" if any(tokens) else cost


def standing(reviewer: Json) -> str:
    """How one call ended."""
    if reviewer["problem"]:
        return "stopped" if reviewer["problem"] == "cancelled" else f"failed: {reviewer['problem']}"
    return "never read" if reviewer["never_read"] else "counts" if reviewer["counts"] else "does not count"


def reviewer_name(reviewer: Json) -> str:
    number, parts = reviewer["part"]
    name = reviewer["channel"] + (f" part {number}/{parts}" if parts > 1 else "")
    return f"{name} (for {reviewer['answered_for']})" if reviewer["answered_for"] else name


def _found(result: Json) -> str:
    severities = Counter(finding["severity"] for finding in result["findings"])
    by_severity = ", ".join(f"{severities[severity]} {severity}" for severity in SEVERITIES if severities[severity])
    parts = [f"{count(len(result['findings']), 'finding')} ({by_severity})"] if severities else []
    if result["prose"] and not severities:
        parts.append(f"{count(len(result['prose']), 'answer')} in free prose to read")
    return ", ".join(parts)


def _why_inconclusive(result: Json) -> str:
    reviews = result["reviews"]
    if result["state"] in _STATES:
        return _STATES[result["state"]]
    if reviews["valid"] < reviews["required"]:
        return f"{reviews['required']} needed"
    return "one small model cannot vouch for it"
