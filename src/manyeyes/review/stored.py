"""A round read back from its folder. Its files may have been edited, so they are checked and redacted again."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from manyeyes.core.lookup import Json, count_at, parse_json
from manyeyes.core.places import repository_around
from manyeyes.core.problems import StopError, bad_input
from manyeyes.core.result import (
    SCHEMA,
    Result,
)
from manyeyes.documents.material import Material
from manyeyes.privacy.redact import Redactor, redact_json

_RESTORE = "Restore the round's folder, or review again."


@dataclass(frozen=True)
class StoredRound:
    folder: Path
    result: Result
    material: Material | None  # a run that was refused has none
    redactor: Redactor

    @classmethod
    def load(cls, folder: Path, redactor: Redactor) -> "StoredRound":
        result = replace(_read_result(folder, redactor), folder=str(folder))
        material = None
        if (path := folder / "material.json").exists():
            with expecting_shape(path):
                material = Material.from_json(_read(path, redactor))
        return cls(folder, result, material, redactor)

    def answers(self) -> dict[str, str]:
        """By their path. A name that leads out of answers/ is not followed."""
        home = self.folder.resolve() / "answers"
        names = [each.answer for each in self.result.reviewers if each.answer and not each.never_read]
        if strays := [name for name in names if (self.folder / name).resolve().parent != home]:
            raise _damaged(self.folder / "result.json", f"{strays[0]} is not in answers/")
        return {name: self.redactor.deliverable(_text(self.folder / name)) for name in names}

    def top(self) -> str:
        """The root of the repository that holds the material, or else the folder that it was named from."""
        if not self.material or not self.material.root:
            return ""
        root = Path(self.material.root)
        if any(piece.kind == "diff" for piece in self.material.pieces):  # a diff names its files from the top
            return str(root)
        return str(repository_around(root) or root)


@contextlib.contextmanager
def expecting_shape(path: Path) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise _damaged(path, f"a field is missing or of the wrong kind ({type(error).__name__}: {error})") from None


def _read_result(folder: Path, redactor: Redactor) -> Result:
    path = folder / "result.json"
    document = _read(path, redactor)
    if (schema := count_at(document, "schema") or 0) > SCHEMA:
        detail = f"{folder} was written by a newer manyeyes (schema {schema}; this one reads {SCHEMA})"
        raise bad_input(detail, "Upgrade manyeyes.")
    try:
        return Result.from_json(document)
    except msgspec.ValidationError as error:
        raise _damaged(path, f"a field is missing or of the wrong kind ({error})") from None


def _read(path: Path, redactor: Redactor) -> Json:
    if not isinstance(document := parse_json(_text(path)), dict):
        raise _damaged(path, "it is not a JSON object")
    return dict(redact_json(document, redactor.deliverable))


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace")
    except OSError as error:
        raise bad_input(f"cannot read {path}: {error.strerror}", _RESTORE) from None


def _damaged(path: Path, why: str) -> StopError:
    return bad_input(f"{path} is damaged: {why}", _RESTORE)
