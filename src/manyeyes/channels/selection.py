"""The user's choice of channels, as the flags and the settings give it."""

from dataclasses import dataclass, replace

from manyeyes.channels.settings import DEFAULT_PANEL, Settings

PANELS = ("free", "cheap", "standard")


@dataclass(frozen=True)
class Selection:
    panel: str = ""
    only: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    also: tuple[str, ...] = ()  # beside the panel, as in the route "X instead of Y"
    models: tuple[str, ...] = ()  # CHANNEL=MODEL
    route: str = ""
    no_fallback: bool = False
    no_training: bool = False
    allow_training: bool = False
    local_only: bool = False
    web: bool = False
    timeout: float | None = None
    default_panel: str = DEFAULT_PANEL
    default_skip: tuple[str, ...] = ()  # from the settings; a name on the command line overrules it
    within: tuple[str, ...] | None = None  # a resumed round starts nothing that its first plan did not show

    def with_settings(self, settings: Settings) -> "Selection":
        defaults = settings.defaults
        return replace(
            self,
            timeout=settings.choose("timeout", self.timeout),
            default_panel=defaults.panel,
            default_skip=defaults.skip,
            no_fallback=self.no_fallback or defaults.no_fallback,
            no_training=self.no_training or defaults.no_training,
            allow_training=self.allow_training or defaults.allow_training,
            local_only=self.local_only or defaults.local_only,
            web=self.web or defaults.web,
        )
