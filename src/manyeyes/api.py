"""Runs a round from Python, under the same gate, budget and record as the command line. See docs/api.md."""

import asyncio
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from manyeyes.channels.selection import Selection
from manyeyes.core.answer import SEVERITIES
from manyeyes.core.fields import Amount, AnyAsText, Flag, Positive, Text, Texts, Whole, one_of, read_fields
from manyeyes.core.lookup import Json
from manyeyes.core.problems import StopError, bad_input
from manyeyes.core.result import (
    Result,
)
from manyeyes.documents.files import read_bytes
from manyeyes.documents.material import Material
from manyeyes.engine.context import Context
from manyeyes.privacy.gate import Policy
from manyeyes.record.console import Console
from manyeyes.report.markdown import render_markdown
from manyeyes.review.commands import review as command
from manyeyes.review.conclude import empty_result
from manyeyes.review.options import Options
from manyeyes.review.source import MaterialSource
from manyeyes.review.store import redacted
from manyeyes.workspace.changes import reviewable

__all__ = ["Round", "ask", "ask_async", "review", "review_async"]

PathLike = str | os.PathLike[str]

# The keywords, by the object that each goes into.
_SOURCE = {
    "uncommitted": Flag,
    "staged": Flag,
    "base": AnyAsText,
    "commit": AnyAsText,
    "pr": AnyAsText,
    "exclude": Texts,
}
_SELECTION = {
    "panel": Text,
    "route": Text,
    "only": Texts,
    "skip": Texts,
    "models": Texts,
    "no_fallback": Flag,
    "no_training": Flag,
    "local_only": Flag,
    "web": Flag,
    "timeout": Positive,
}
_OPTIONS = {
    "question": Text,
    "system": Text,
    "channels": Annotated[Path, Path],
    "out": Annotated[Path, Path],
    "quorum": Whole,
    "min_reviews": Whole,
    "challenge": Flag,
    "check_links": Flag,
    "dry_run": Flag,
    "max_cost": Amount,
    "fail_on": Annotated[str, one_of(SEVERITIES)],
}
_POLICY = {
    "pii": Annotated[str, one_of(("mask", "send", "refuse"))],
    "mask_secrets": Flag,
    "mask": Texts,
}


@dataclass(frozen=True)
class Round:
    result: Json  # result.json
    exit_code: int  # what the command line would have exited with

    @property
    def verdict(self) -> str:
        return str(self.result["verdict"])

    @property
    def findings(self) -> list[Json]:
        """Empty does not mean clean: look at `verdict`."""
        return list(self.result["findings"])

    @property
    def report(self) -> str:
        return render_markdown(Result.from_json(self.result))


def review(*paths: PathLike, **keywords: Any) -> Round:
    return asyncio.run(review_async(*paths, **keywords))


def ask(question: str, *paths: PathLike, **keywords: Any) -> Round:
    return asyncio.run(ask_async(question, *paths, **keywords))


async def review_async(*paths: PathLike, **keywords: Any) -> Round:
    return await _run(paths, asking=False, **keywords)


async def ask_async(question: str, *paths: PathLike, **keywords: Any) -> Round:
    return await _run(paths, asking=True, question=question, **keywords)


async def _run(
    paths: Iterable[PathLike],
    *,
    asking: bool,
    text: str | None = None,
    name: str = "text",
    progress: Callable[[str], None] | None = None,
    **keywords: Any,
) -> Round:
    """A failure comes back as an inconclusive round. Only a wrong keyword raises, and cancellation."""
    source, options = _understand(tuple(os.fspath(path) for path in paths), keywords, asking=asking)
    console = Console.on(None)
    console.listeners += [progress] if progress else []

    async def read(context: Context) -> Material:
        nothing_else = source == MaterialSource(optional=asking, exclude=source.exclude)
        both = text is not None and not nothing_else
        neither = text is None and nothing_else and not asking
        if "-" in source.paths or both or neither:
            raise bad_input("give exactly one of: paths, a git option, or text")
        if text is None:
            return await source.read(context)
        if not text.strip():
            raise bad_input("there is nothing to review: the text is empty")
        return replace(reviewable(read_bytes(name, text.encode("utf-8", "replace"))), root=str(Path.cwd()))

    try:
        result, code = await command.review(options, read, console)
    except StopError as stop:  # there is no folder to keep a record in
        result = redacted(empty_result(None, "refused", stop.problems), console.redactor)
        code = stop.exit_code
    if (task := asyncio.current_task()) and task.cancelling():  # the round has ended in good order, and can be resumed
        raise asyncio.CancelledError
    return Round(result.as_json(), int(code))


def _understand(paths: tuple[str, ...], keywords: Json, *, asking: bool) -> tuple[MaterialSource, Options]:
    listed = {name: list(value) if isinstance(value, tuple) else value for name, value in keywords.items()}
    try:
        given = read_fields(listed, _SOURCE | _SELECTION | _OPTIONS | _POLICY, "manyeyes.api")
    except StopError as stop:
        raise TypeError(str(stop)) from None

    def those_of(names: Iterable[str]) -> Json:
        return {name: given[name] for name in names if name in given}

    policy = Policy(given.get("pii", ""), given.get("mask_secrets", False), given.get("mask", ()))
    options = Options(ask=asking, selection=Selection(**those_of(_SELECTION)), policy=policy, **those_of(_OPTIONS))
    return MaterialSource(paths, optional=asking, **those_of(_SOURCE)), options
