"""Typer passes every value through pydantic, whose import is a sixth of a short round. Text needs no conversion."""

from pathlib import Path
from typing import Any


class _Direct:
    def __init__(self, parameter: Any) -> None:
        self._typers_own, self._kind = parameter.get_runtime_param, parameter.type_descriptor.annotation

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None:
            return () if param.multiple or param.nargs == -1 else None
        if self._kind is str and isinstance(value, str):
            return value
        if self._kind is Path and isinstance(value, str) and value:
            return Path(value)
        if self._kind == list[str] and isinstance(value, list | tuple):
            return list(value)
        return self._typers_own().coerce(value, param=param, ctx=ctx)


def _direct(parameter: Any) -> Any:
    if hasattr(parameter, "get_runtime_param") and hasattr(parameter, "type_descriptor"):  # else: merely slower
        coercer = _Direct(parameter)
        parameter.get_runtime_param = lambda: coercer
    return parameter


def without_pydantic(command: Any) -> Any:
    for parameter in command.params:
        _direct(parameter)
    help_option = command.get_help_option  # made on demand, and so not among the parameters
    command.get_help_option = lambda context: _direct(help_option(context))
    for subcommand in getattr(command, "commands", {}).values():
        without_pydantic(subcommand)
    return command
