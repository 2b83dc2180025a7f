"""What earlier rounds found, and what the user has dismissed. Every function raises OSError."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec

from manyeyes.core.places import rounds_folder
from manyeyes.core.remembered import Dismissal, RememberedCall, RememberedFinding, RememberedRound
from manyeyes.core.result import Result
from manyeyes.core.stamps import fingerprint
from manyeyes.state.store import DamagedError, Store

T = TypeVar("T")


def remember(run: str, result: Result, *, root: str, subject: str) -> None:
    summary = RememberedRound(
        at=time.time(),
        root=root,
        subject=subject,
        findings=tuple(RememberedFinding.of(finding) for finding in (*result.findings, *result.dismissed)),
        calls=tuple(RememberedCall.of(reviewer) for reviewer in result.reviewers),
    )
    _summary_store(run).write(msgspec.to_builtins(summary))
    if subject and result.verdict != "inconclusive":  # only a whole review is a fair baseline
        runs = [*_other_runs(subject, run), run]
        _subject_store(subject).write({"runs": runs[-2:]})


def earlier(subject: str, run: str) -> tuple[RememberedFinding, ...] | None:
    """The findings of the last other review of this material, if there was one."""
    runs = _other_runs(subject, run) if subject else []
    if not runs:
        return None
    summary = _read_summary(runs[-1])
    return summary.findings if summary else None


def summaries() -> Iterator[RememberedRound | None]:
    """Newest first, with None for one that is damaged."""
    for folder in sorted(rounds_folder().glob("*"), reverse=True):
        try:
            if summary := _read_summary(folder.name):
                yield summary
        except DamagedError:
            yield None


def dismissals() -> list[Dismissal]:
    store = Store.named("dismissed")
    return _decode(store.read().get("findings", []), list[Dismissal], store)


@contextmanager
def editing_dismissals() -> Iterator[list[Dismissal]]:
    """The list, locked. It is saved as it stands when the block ends."""
    store = Store.named("dismissed")
    with store.update() as data:
        dismissed = _decode(data.get("findings", []), list[Dismissal], store)
        yield dismissed
        data["findings"] = msgspec.to_builtins(dismissed)


def _other_runs(subject: str, run: str) -> list[str]:
    return [other for other in _subject_store(subject).read().get("runs", []) if other != run]


def _read_summary(run: str) -> RememberedRound | None:
    store = _summary_store(run)
    data = store.read()
    return _decode(data, RememberedRound, store) if data else None


def _decode(data: object, kind: type[T], store: Store) -> T:
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError:
        raise DamagedError(f"{store.path} is damaged") from None


def _summary_store(run: str) -> Store:
    return Store(rounds_folder() / run / "summary.json")


def _subject_store(subject: str) -> Store:
    return Store.named(f"subjects/{fingerprint(subject, 24)}")
