"""Sets a round's findings against earlier ones: new, still open, gone, or dismissed."""

import os
from pathlib import Path

from manyeyes.core.lookup import Json
from manyeyes.documents.material import Material
from manyeyes.findings.recall import match_earlier
from manyeyes.state import history


class Memory:
    def __init__(self, material: Material, run: str) -> None:
        self._material, self._run = material, run
        self._earlier: list[Json] | None = None
        self._dismissed: list[Json] = []
        self.trouble = ""
        try:
            self._earlier = history.earlier(material.subject, run)
            self._dismissed = self._ours(history.dismissals().read().get("findings", []))
        except OSError as error:
            self.trouble = f"earlier rounds could not be read, so nothing is marked or dismissed: {error}"

    def apply(self, findings: list[Json], *, whole: bool) -> Json:
        """The result's `findings`, `dismissed` and `gone`. After a review that is not whole, nothing is called gone."""
        earlier = self._earlier or []
        still_open, dismissed = match_earlier(findings, earlier), match_earlier(findings, self._dismissed)
        ids = {finding["id"] for finding in findings}
        lists: Json = {"findings": [], "dismissed": []}
        for index, finding in enumerate(findings):
            known = earlier[still_open[index]] if index in still_open else None
            if index in dismissed:
                known = self._dismissed[dismissed[index]]
            if known and known["id"] not in ids:  # a finding keeps its id from round to round
                ids.add(known["id"])
                finding = finding | {"id": known["id"]}
            status = None if self._earlier is None else "open" if index in still_open else "new"
            if known and index in dismissed:
                lists["dismissed"].append(finding | {"status": status, "reason": known["reason"]})
            else:
                lists["findings"].append(finding | {"status": status})
        accounted = {earlier[index]["id"] for index in still_open.values()} | {each["id"] for each in self._dismissed}
        left_out = {entry.path for entry in self._material.left_out}
        gone = [each for each in earlier if whole and each["id"] not in accounted and each["path"] not in left_out]
        return lists | {"gone": [{name: each[name] for name in ("id", "severity", "title", "path")} for each in gone]}

    def keep(self, result: Json) -> str:
        """Says what went wrong, if anything did."""
        try:
            history.remember(self._run, result, root=self._material.root, subject=self._material.subject)
        except OSError as error:
            return f"this round could not be added to the history: {error.strerror or error}"
        return ""

    def _ours(self, dismissed: list[Json]) -> list[Json]:
        """Those of this material's files, with their paths spelled as this round spells them."""
        material = self._material
        spelled = {_absolute(material.root, piece.path): piece.path for piece in material.pieces} if dismissed else {}
        placed = [
            each | {"path": path}
            for each in dismissed
            if each["path"] and (path := spelled.get(_absolute(each["root"], each["path"])))
        ]
        origin = (material.root, material.subject)
        unplaced = [each for each in dismissed if not each["path"] and (each["root"], each["subject"]) == origin]
        return placed + unplaced


def _absolute(root: str, path: str) -> str:
    return os.path.normpath(Path(root, path))
