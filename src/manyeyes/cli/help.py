"""--help as plain text under headings. Typer groups only in its boxed layout, which is wide and slow to load."""

import re
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup


def _write(formatter: Any, rows: list[tuple[str, tuple[str, str]]], order: list[str]) -> None:
    for heading in dict.fromkeys([*order, *(heading for heading, _ in rows)]):
        if section := [row for each, row in rows if each == heading]:
            with formatter.section(heading):
                formatter.write_dl(section)


def _options(command: Any, context: Any) -> list[tuple[str, tuple[str, str]]]:
    rows = []
    for parameter in command.get_params(context):
        if record := parameter.get_help_record(context):
            heading = parameter.rich_help_panel if getattr(parameter, "rich_help_panel", None) else "Options"
            words = re.sub(r"\s*\[x>=?[\d.]+\]$", "", record[1])
            rows.append(
                (
                    "Arguments" if parameter.param_type_name == "argument" else heading,
                    (re.sub(r" <.*>$", "", record[0]), words),
                )
            )
    return rows


class _Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write(formatter, _options(self, ctx), ["Arguments"])


class _Group(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        shown = [(name, command) for name, command in self.commands.items() if not command.hidden]
        rows = [
            (getattr(c, "rich_help_panel", None) or "Commands", (name, c.get_short_help_str(100))) for name, c in shown
        ]
        _write(
            formatter,
            rows + _options(self, ctx),
            ["Start here", "After a round", "Without calling a model", "Workflows"],
        )


def plain_help(app: typer.Typer) -> typer.Typer:
    app.info.cls = _Group
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        group.cls = _Group
        if group.typer_instance:
            plain_help(group.typer_instance)
    return app
