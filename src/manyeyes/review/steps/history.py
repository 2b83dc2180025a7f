"""Sets a round's findings against earlier ones: new, still open, gone, or dismissed."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import asdict, replace

from manyeyes.core.remembered import Dismissal, RememberedFinding
from manyeyes.core.result import DismissedFinding, Finding, GoneFinding, Result
from manyeyes.documents.material import Material
from manyeyes.findings.recall import match_earlier
from manyeyes.state import history


class History:
    def __init__(self, material: Material, run: str) -> None:
        self._material, self._run = material, run
        self._earlier: Sequence[RememberedFinding] | None = None
        self._dismissed: list[Dismissal] = []
        self._trouble = ""
        try:
            self._earlier = history.earlier(material.subject, run)
            self._dismissed = self._ours(history.dismissals())
        except OSError as error:
            self._trouble = f"earlier rounds could not be read, so nothing is marked or dismissed: {error}"

    def apply(self, result: Result) -> Result:
        """Sets `findings`, `dismissed` and `gone`. After a review that is not whole, nothing is called gone."""
        earlier = self._earlier or ()
        still_open = {index: earlier[at] for index, at in match_earlier(result.findings, earlier).items()}
        dismissals = {
            index: self._dismissed[at] for index, at in match_earlier(result.findings, self._dismissed).items()
        }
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
        gone = self._gone(still_open.values()) if result.is_whole else ()
        notes = (*result.notes, self._trouble) if self._trouble else result.notes
        return replace(result, findings=tuple(findings), dismissed=tuple(dismissed), gone=gone, notes=notes)

    def keep(self, result: Result) -> str:
        """Says what went wrong, if anything did."""
        try:
            history.remember(self._run, result, root=self._material.root, subject=self._material.subject)
        except OSError as error:
            return f"this round could not be added to the history: {error.strerror or error}"
        return ""

    def _gone(self, still_open: Iterable[RememberedFinding]) -> tuple[GoneFinding, ...]:
        accounted = {finding.id for finding in (*still_open, *self._dismissed)}
        left_out = {entry.path for entry in self._material.left_out}
        gone = []
        for old in self._earlier or ():
            if old.id not in accounted and old.path not in left_out:
                gone.append(GoneFinding(id=old.id, severity=old.severity, title=old.title, path=old.path))
        return tuple(gone)

    def _ours(self, dismissed: list[Dismissal]) -> list[Dismissal]:
        """Those of this material's files, with their paths spelled as this round spells them."""
        material = self._material
        spelled = {_absolute(material.root, piece.path): piece.path for piece in material.pieces} if dismissed else {}
        placed = [
            replace(each, path=path)
            for each in dismissed
            if each.path and (path := spelled.get(_absolute(each.root, each.path)))
        ]
        origin = (material.root, material.subject)
        unplaced = [each for each in dismissed if not each.path and (each.root, each.subject) == origin]
        return placed + unplaced


def _absolute(root: str, path: str) -> str:
    return os.path.normpath(Path(root, path))
