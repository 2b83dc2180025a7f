"""Typer passes every value through pydantic, whose import is a sixth of a short round. Text needs no conversion."""

from pathlib import Path
from typing import Any


def bypass_pydantic(command: Any) -> None:
    """Changes the parameters of the command, and of all its subcommands, in place."""
    for parameter in command.params:
        _convert_directly(parameter)

    make_help_option = command.get_help_option  # it is made on demand, and so is not among the parameters

    def get_help_option(context: Any) -> Any:
        option = make_help_option(context)
        _convert_directly(option)
        return option

    command.get_help_option = get_help_option

    subcommands = getattr(command, "commands", {})
    for subcommand in subcommands.values():
        bypass_pydantic(subcommand)


def _convert_directly(parameter: Any) -> None:
    # These are Typer's internals. If a later version drops them, commands merely start more slowly.
    if not hasattr(parameter, "get_runtime_param") or not hasattr(parameter, "type_descriptor"):
        return
    converter = _DirectConverter(parameter)
    parameter.get_runtime_param = lambda: converter


class _DirectConverter:
    """Converts texts, paths and lists of texts itself, and leaves every other value to Typer."""

    def __init__(self, parameter: Any) -> None:
        self._typers_converter = parameter.get_runtime_param
        self._type = parameter.type_descriptor.annotation

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        if value is None:
            takes_many = param.multiple or param.nargs == -1
            return () if takes_many else None
        if self._type is str and isinstance(value, str):
            return value
        if self._type is Path and isinstance(value, str) and value:
            return Path(value)
        if self._type == list[str] and isinstance(value, list | tuple):
            return list(value)
        return self._typers_converter().coerce(value, param=param, ctx=ctx)
