"""Sets a round's findings against earlier ones: new, still open, gone, or dismissed."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from msgspec.structs import asdict, replace

from manyeyes.core.remembered import Dismissal, RememberedFinding
from manyeyes.core.result import DismissedFinding, Finding, GoneFinding, Result
from manyeyes.documents.material import Material
from manyeyes.findings.recall import match_earlier
from manyeyes.review.round import Round
from manyeyes.review.steps.step import RoundStep
from manyeyes.state import history

Known = TypeVar("Known", bound=RememberedFinding)


class HistoryStep(RoundStep):
    def __init__(self, round_: Round) -> None:
        super().__init__(round_)
        self._earlier: Sequence[RememberedFinding] | None = None  # None if this material was never reviewed
        self._dismissals: list[Dismissal] = []
        self._notes: list[str] = []
        try:
            self._earlier = history.earlier(round_.material.subject, round_.store.run_id)
            self._dismissals = _about(round_.material, history.dismissals())
        except OSError as error:
            self._notes.append(f"earlier rounds could not be read, so nothing is marked or dismissed: {error}")

    def apply(self, result: Result) -> Result:
        still_open = _matches(result.findings, self._earlier or ())
        dismissals = _matches(result.findings, self._dismissals)
        ids = {finding.id for finding in result.findings}

        findings: list[Finding] = []
        dismissed: list[DismissedFinding] = []
        for index, finding in enumerate(result.findings):
            dismissal = dismissals.get(index)
            known = dismissal or still_open.get(index)
            if known and known.id not in ids:  # a finding keeps its id from round to round
                ids.add(known.id)
                finding = replace(finding, id=known.id)
            if self._earlier is not None:
                finding = replace(finding, status="open" if index in still_open else "new")
            if dismissal:
                dismissed.append(DismissedFinding(**asdict(finding), reason=dismissal.reason))
            else:
                findings.append(finding)

        gone = []
        if result.is_whole:  # otherwise nobody may have looked
            gone = self._gone(still_open.values())
        notes = (*result.notes, *self._notes)
        return replace(result, findings=tuple(findings), dismissed=tuple(dismissed), gone=tuple(gone), notes=notes)

    def finish(self, result: Result) -> None:
        if result.kind != "review":
            return
        material = self.round.material
        try:
            history.remember(self.round.store.run_id, result, root=material.root, subject=material.subject)
        except OSError as error:
            self.round.console.say(f"Note: this round could not be added to the history: {error.strerror or error}")

    def _gone(self, still_open: Iterable[RememberedFinding]) -> list[GoneFinding]:
        accounted_for = {finding.id for finding in (*still_open, *self._dismissals)}
        left_out = {file.path for file in self.round.material.left_out}
        gone = []
        for old in self._earlier or ():
            if old.id not in accounted_for and old.path not in left_out:
                gone.append(GoneFinding(id=old.id, severity=old.severity, title=old.title, path=old.path))
        return gone


def _matches(findings: Sequence[Finding], known: Sequence[Known]) -> dict[int, Known]:
    """By the index of each finding that is one of the known ones."""
    matches = {}
    for index, known_index in match_earlier(findings, known).items():
        matches[index] = known[known_index]
    return matches


def _about(material: Material, dismissals: list[Dismissal]) -> list[Dismissal]:
    """Those of this material's files, with their paths spelled as this round spells them."""
    if not dismissals:
        return []
    spellings = {_absolute(material.root, piece.path): piece.path for piece in material.pieces}
    placed = []
    unplaced = []
    for dismissal in dismissals:
        if dismissal.path:
            path = spellings.get(_absolute(dismissal.root, dismissal.path))
            if path:
                placed.append(replace(dismissal, path=path))
        elif dismissal.root == material.root and dismissal.subject == material.subject:
            unplaced.append(dismissal)
    return placed + unplaced


def _absolute(root: str, path: str) -> str:
    return os.path.normpath(Path(root, path))
