"""The decorator that lets a command take a whole group of flags, or the console, as one parameter."""

import functools
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from inspect import Parameter, Signature, signature
from typing import Any

import typer

from manyeyes.record.console import Console

CommandBody = Callable[..., int | None]  # it returns the exit code, and None means 0


def command(body: CommandBody) -> CommandBody:
    """Wraps `body` in a function whose signature Typer understands.

    A parameter whose type is a dataclass stands for the flags in its fields. One of the type Console gets the console,
    and one of the type typer.Context gets the context. Any other parameter is a flag or an argument, as usual.
    """
    declared = list(signature(body).parameters.values())

    @functools.wraps(body)
    def wrapper(context: typer.Context, **parsed: Any) -> int | None:
        arguments = {}
        for parameter in declared:
            arguments[parameter.name] = _argument_for(parameter, parsed, context)
        return body(**arguments)

    flat = _flattened(declared)
    wrapper.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return wrapper


def _flattened(declared: list[Parameter]) -> list[Parameter]:
    """The parameters that Typer sees: its context, and then one for each flag and argument."""
    flat = [Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context)]
    for parameter in declared:
        if parameter.annotation in (Console, typer.Context):
            continue
        if _is_group(parameter):
            group = signature(parameter.annotation)
            flat.extend(group.parameters.values())
        else:
            flat.append(parameter)
    return [parameter.replace(kind=Parameter.KEYWORD_ONLY) for parameter in flat]


def _argument_for(parameter: Parameter, parsed: dict[str, Any], context: typer.Context) -> Any:
    wanted = parameter.annotation
    if wanted is Console:
        return context.obj
    if wanted is typer.Context:
        return context
    if not _is_group(parameter):
        return parsed[parameter.name]

    values = {}
    for field in fields(wanted):
        values[field.name] = parsed[field.name]
    return wanted(**values)


def _is_group(parameter: Parameter) -> bool:
    return is_dataclass(parameter.annotation)
