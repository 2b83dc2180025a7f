"""What earlier rounds found, and what the user has dismissed. Every function raises OSError."""

import time
from collections.abc import Iterator

from manyeyes.core.lookup import Json
from manyeyes.core.places import rounds_folder
from manyeyes.core.stamps import fingerprint
from manyeyes.state.store import DamagedError, Store

_KEPT = ("id", "severity", "title", "quote", "why", "fix", "path", "line", "place", "where")
_CALL = ("channel", "counts", "never_read", "problem", "seconds", "cost_usd")


def remember(run: str, result: Json, *, root: str, subject: str) -> None:
    findings = [
        {name: finding[name] for name in _KEPT}
        | {"by": [[s["channel"], s["quote_status"]] for s in finding["sources"]]}
        for finding in (*result["findings"], *result["dismissed"])
    ]
    calls = [{name: reviewer[name] for name in _CALL} for reviewer in result["reviewers"]]
    _summary(run).write({"at": time.time(), "root": root, "subject": subject, "findings": findings, "calls": calls})
    if subject and result["verdict"] != "inconclusive":  # only a whole review is a fair baseline
        pointer = _subject(subject)
        pointer.write({"runs": [*(each for each in pointer.read().get("runs", []) if each != run), run][-2:]})


def earlier(subject: str, run: str) -> list[Json] | None:
    """The findings of the last other review of this material, if there was one."""
    runs = [each for each in _subject(subject).read().get("runs", []) if each != run] if subject else []
    return _summary(runs[-1]).read().get("findings") if runs else None


def summaries() -> Iterator[Json]:
    """Newest first."""
    for folder in sorted(rounds_folder().glob("*"), reverse=True):
        try:
            if summary := _summary(folder.name).read():
                yield summary
        except DamagedError:
            yield {"damaged": True, "findings": [], "calls": []}


def dismissals() -> Store:
    """`findings` holds each dismissed finding, with its `root`, `subject` and `reason`."""
    return Store.named("dismissed")


def _summary(run: str) -> Store:
    return Store(rounds_folder() / run / "summary.json")


def _subject(subject: str) -> Store:
    return Store.named(f"subjects/{fingerprint(subject, 24)}")
