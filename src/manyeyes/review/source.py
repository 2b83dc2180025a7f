"""Where the material comes from, and which preset fits it."""

import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from manyeyes.core.places import repository_around
from manyeyes.core.problems import bad_input
from manyeyes.documents.material import Material, Piece
from manyeyes.drivers.signals import interrupt, on_signals
from manyeyes.engine.context import Context

_PROSE = {".md", ".markdown", ".txt", ".rst", ".adoc", ".tex", ".org", ".csv", ".tsv", ".eml", ".log"}
_CODE_LINE = r"(?m)^\s*(def|class|import|from|func|function|fn|const|let|var|return|#include|#!)\b|[;{}]\s*$"
_GIT_FLAGS = ("uncommitted", "staged", "base", "commit", "pr")
_DESIGN_NAME = r"(?i)(?<![a-z])(design|architecture|rfc|adr|spec)(?![a-z])"
_CONTRACT_WORDS = ("agreement", "parties", "shall", "hereby", "governing law", "indemnif", "liabilit", "terminat")


@dataclass(frozen=True)
class MaterialSource:
    paths: tuple[str, ...] = ()
    uncommitted: bool = False
    staged: bool = False
    base: str | None = None
    commit: str | None = None
    pr: str | None = None
    exclude: tuple[str, ...] = ()
    optional: bool = False  # a question needs no material

    async def read(self, context: Context) -> Material:
        material, here = await self._read(context), Path.cwd()
        paths = sorted(str(here / path) if path == "-" else str(Path(path).resolve()) for path in self.paths or ["-"])
        if self.uncommitted or self.staged or self.base or self.commit or self.pr:
            root = repository_around(here) or here
            subject = f"{root} {self._which_changes(material)} {paths if self.paths else ''}"
            return replace(material, root=str(root), subject=subject, pull=self.pr or "")
        return replace(material, root=str(here), subject=" ".join(paths) if self.paths not in ((), ("-",)) else "")

    def _which_changes(self, material: Material) -> str:
        if self.pr:
            return f"pr {self.pr}"
        return material.name if self.commit else f"changes since {self.base or 'HEAD'}"

    async def _read(self, context: Context) -> Material:
        given = [f"--{name}" for name in _GIT_FLAGS if getattr(self, name) not in (None, False)]
        if len(given) > 1:
            raise bad_input(f"give only one of {' and '.join(given)}")
        if self.pr is not None:
            from manyeyes.forges.github.pulls import read_pull_request

            if self.paths:
                raise bad_input("--pr takes no paths", "Narrow it with --exclude.")
            return await read_pull_request(
                self.pr, Path.cwd(), context.machine.environ, context.github_token, self.exclude
            )
        if given:
            from manyeyes.workspace.changes import ChangeChoice, read_changes, reviewable
            from manyeyes.workspace.git import Git

            choice = ChangeChoice(
                uncommitted=self.uncommitted,
                staged=self.staged,
                base=self.base,
                commit=self.commit,
                paths=self.paths,
                exclude=self.exclude,
            )
            return reviewable(await read_changes(Git.here(), choice))
        return self._read_paths()

    def _read_paths(self) -> Material:
        from manyeyes.documents.files import read_paths

        if not self.paths and self.optional:
            return Material("")
        if not self.paths and (sys.stdin is None or sys.stdin.isatty()):
            raise bad_input("there is nothing to review", "Give a file or a folder, or a flag such as --uncommitted.")
        with on_signals(interrupt):  # reading may block
            return read_paths(self.paths or ["-"], self.exclude)


def fitting_preset(material: Material) -> str:
    code = sum(len(piece.text) for piece in material.pieces if _is_code(piece))
    if code * 3 > sum(len(piece.text) for piece in material.pieces):
        return "code"
    opening = " ".join(piece.text[:50_000] for piece in material.pieces[:3]).lower()
    if sum(word in opening for word in _CONTRACT_WORDS) >= 4:
        return "contract"
    return "design" if re.search(_DESIGN_NAME, PurePosixPath(material.name).name) else "general"


def _is_code(piece: Piece) -> bool:
    suffix = PurePosixPath(piece.path).suffix.lower()
    if piece.kind in ("word", "pdf") or suffix in _PROSE:
        return False
    sample = piece.text[:5_000]
    return bool(suffix) or piece.kind == "diff" or len(re.findall(_CODE_LINE, sample)) * 8 > sample.count("\n")
