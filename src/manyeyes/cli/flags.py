"""Flags that several commands share, and the decorator that spreads a group of them into a command."""

import functools
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from manyeyes.core.answer import SEVERITIES
from manyeyes.core.places import expand
from manyeyes.record.console import Console

if TYPE_CHECKING:
    from manyeyes.channels.selection import Selection
    from manyeyes.privacy.gate import Policy


def flag(name: str, help: str, metavar: str | None = None, panel: str | None = None, **more: Any) -> Any:
    return typer.Option(name, help=help, metavar=metavar, rich_help_panel=panel, show_default=False, **more)


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("must be a number")
    return value


def one_of(*choices: str) -> Callable[[str | None], str | None]:
    def check(value: str | None) -> str | None:
        if value is not None and value.lower() not in choices:
            raise typer.BadParameter(f"choose from {', '.join(choices)}")
        return value and value.lower()

    return check


WHO, LIMITS, PRIVACY = "Who reviews", "Limits", "Privacy"
JsonFlag = Annotated[bool, flag("--json", "Print one JSON document on stdout.")]
DryRun = Annotated[bool, flag("--dry-run", "Run the free checks and show the plan; send nothing.")]
Out = Annotated[Path | None, flag("--out", "Where rounds are kept (./reviews).", "DIR")]
ChannelsFile = Annotated[Path | None, flag("--channels", "Use this registry in place of the shipped one.", "FILE", WHO)]
Paths = Annotated[
    list[str] | None, typer.Argument(metavar="PATH", help="Files, folders, or - for stdin.", show_default=False)
]
Exclude = Annotated[list[str] | None, flag("--exclude", "Leave out matching files.", "GLOB", "What to review")]
Unused = Annotated[Path | None, flag("--channels", "", hidden=True)]  # so that a script may pass it to every command
RoundName = Annotated[
    str | None, typer.Argument(metavar="ROUND", help="Its folder or id; the newest by default.", show_default=False)
]
Models = Annotated[list[str] | None, flag("--set", "Give a channel another model.", "CHANNEL=MODEL", WHO)]
MaxCost = Annotated[float | None, flag("--max-cost", "The most to spend (2).", "USD", LIMITS, min=0, callback=_finite)]
Timeout = Annotated[
    float | None, flag("--timeout", "Each reviewer's deadline.", "SECONDS", LIMITS, min=0.01, callback=_finite)
]
Quorum = Annotated[int | None, flag("--quorum", "Stop once N valid reviews are in.", "N", LIMITS, min=1)]
MinReviews = Annotated[int | None, flag("--min-reviews", "Fewer than N is inconclusive (2).", "N", LIMITS, min=1)]
FailOn = Annotated[
    str | None,
    flag("--fail-on", "Exit 1 for a finding this severe or worse.", "SEVERITY", callback=one_of(*SEVERITIES)),
]


@dataclass
class Who:
    panel: Annotated[str, flag("--panel", "free, cheap (the default) or standard.", "NAME", WHO)] = ""
    only: Annotated[list[str] | None, flag("--only", "Only these channels or groups.", "NAME...", WHO)] = None
    skip: Annotated[list[str] | None, flag("--skip", "Not these channels or groups.", "NAME...", WHO)] = None
    route: Annotated[str, flag("--route", 'The same in words: "without grok".', "TEXT", WHO)] = ""
    models: Models = None
    no_fallback: Annotated[bool, flag("--no-fallback", "Start no stand-in for a failed route.", panel=WHO)] = False
    no_training: Annotated[bool, flag("--no-training", "No channel that may train on input.", panel=WHO)] = False
    local_only: Annotated[bool, flag("--local-only", "Only models on this machine.", panel=WHO)] = False
    web: Annotated[bool, flag("--web", "Turn on web search where a vendor has it.", panel=WHO)] = False
    channels: ChannelsFile = None
    max_cost: MaxCost = None
    timeout: Timeout = None

    def selection(self) -> "Selection":
        from manyeyes.channels.selection import Selection

        switches = {name: getattr(self, name) for name in ("no_fallback", "no_training", "local_only", "web")}
        only, skip, models = _names(self.only), _names(self.skip), tuple(self.models or ())
        if self.only and not only:  # an unset shell variable must not turn into "everyone"
            raise typer.BadParameter("--only needs a name")
        return Selection(self.panel, only, skip, models=models, route=self.route, timeout=self.timeout, **switches)


@dataclass
class Privacy:
    pii: Annotated[
        str | None,
        flag(
            "--pii",
            "Personal data: mask (the default), send or refuse.",
            "MODE",
            PRIVACY,
            callback=one_of("mask", "send", "refuse"),
        ),
    ] = None
    strict_pii: Annotated[bool, flag("--strict-pii", "The same as --pii refuse.", panel=PRIVACY)] = False
    mask_secrets: Annotated[bool, flag("--mask-secrets", "Send a copy with each secret replaced.", panel=PRIVACY)] = (
        False
    )
    mask: Annotated[list[str] | None, flag("--mask", "Mask this name or company too.", "TERM", PRIVACY)] = None

    def policy(self) -> "Policy":
        from manyeyes.privacy.gate import Policy

        if self.strict_pii and self.pii not in (None, "refuse"):
            raise typer.BadParameter(f"--strict-pii contradicts --pii {self.pii}")
        return Policy("refuse" if self.strict_pii else self.pii or "", self.mask_secrets, tuple(self.mask or ()))


def out_folder(given: Path | None) -> Path:
    from manyeyes.channels.settings import load_settings

    return expand(given or load_settings().choose("out", None, "reviews"))


def _names(values: list[str] | None) -> tuple[str, ...]:
    return tuple(name for value in values or () for name in value.replace(",", " ").split())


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
