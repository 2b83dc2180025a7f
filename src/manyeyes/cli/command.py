"""The decorator that spreads groups of flags into a command."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Any

import typer

from manyeyes.record.console import Console


def command(body: Callable[..., int | None]) -> Callable[..., int | None]:
    """A parameter typed as a dataclass stands for the flags in its fields, and one typed Console gets the console."""
    declared = inspect.signature(body).parameters.values()
    grouped = [p for p in declared if is_dataclass(p.annotation)]
    groups = {p.name: inspect.signature(p.annotation).parameters for p in grouped}
    supplied = [p for p in declared if p.annotation in (Console, typer.Context)]
    own = [p for p in declared if p not in supplied]
    flat = [each for p in own for each in (groups[p.name].values() if p.name in groups else [p])]
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context)
    parameters = [context, *(p.replace(kind=inspect.Parameter.KEYWORD_ONLY) for p in flat)]

    @functools.wraps(body)
    def spread(context: typer.Context, **values: Any) -> int | None:
        for p in grouped:
            values[p.name] = p.annotation(**{name: values.pop(name) for name in groups[p.name]})
        return body(**values, **{p.name: context.obj if p.annotation is Console else context for p in supplied})

    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {p.name: p.annotation for p in parameters}
    return spread
