"""Groups of flags that several commands take. Each group builds the value that the lower layers want."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from manyeyes.cli import flags
from manyeyes.cli.flags import PRIVACY, WHO, ChannelsFile, MaxCost, Models, Timeout, flag, one_of
from manyeyes.core.answer import MARKER

if TYPE_CHECKING:
    from manyeyes.channels.selection import Selection
    from manyeyes.privacy.gate import Policy
    from manyeyes.review.options import Options
    from manyeyes.review.source import MaterialSource

WHAT = "What to review"
PRESETS = "general, code, design, security, contract, legal-research, or a file."


@dataclass
class SourceFlags:
    paths: flags.Paths = None
    uncommitted: Annotated[bool, flag("--uncommitted", "All changes since HEAD, new files too.", panel=WHAT)] = False
    staged: Annotated[bool, flag("--staged", "What the next commit would hold.", panel=WHAT)] = False
    base: Annotated[str | None, flag("--base", "This branch's changes since it left REF.", "REF", WHAT)] = None
    commit: Annotated[str | None, flag("--commit", "A commit, or a range.", "REV", WHAT)] = None
    pr: Annotated[str | None, flag("--pr", "A GitHub pull request.", "NUMBER_OR_URL", WHAT)] = None
    exclude: flags.Exclude = None

    def source(self, *, optional: bool) -> "MaterialSource":
        from manyeyes.review.source import MaterialSource

        paths, exclude = tuple(self.paths or ()), tuple(self.exclude or ())
        return MaterialSource(paths, self.uncommitted, self.staged, self.base, self.commit, self.pr, exclude, optional)


@dataclass
class PanelFlags:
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
class PrivacyFlags:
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


@dataclass
class RoundFlags:
    system: Annotated[str | None, flag("--system", PRESETS, "PRESET")] = None
    marker: Annotated[str, flag("--marker", f"The answer's last line ({MARKER}).", "TEXT")] = MARKER
    quorum: flags.Quorum = None
    min_reviews: flags.MinReviews = None
    out: flags.Out = None
    dry_run: flags.DryRun = False

    def options(self, who: PanelFlags, privacy: PrivacyFlags) -> "Options":
        from manyeyes.review.options import Options

        return Options(
            selection=who.selection(),
            channels=who.channels,
            max_cost=who.max_cost,
            policy=privacy.policy(),
            **vars(self),
        )


def _names(values: list[str] | None) -> tuple[str, ...]:
    return tuple(name for value in values or () for name in value.replace(",", " ").split())
