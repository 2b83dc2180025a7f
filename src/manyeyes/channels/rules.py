"""For one selection on one machine: which channels are wanted, and what bars each from starting."""

import time
from typing import NamedTuple

from manyeyes.channels.machine import Machine
from manyeyes.channels.registry import Registry
from manyeyes.channels.selection import PANELS, Selection, resolve, resolve_skipped, vocabulary
from manyeyes.core.channel import Channel
from manyeyes.core.problems import Problem, bad_input, nearest
from manyeyes.core.wording import duration


class Barrier(NamedTuple):
    reason: str
    step: str = ""  # the one step that would remove it
    problem: Problem | None = None
    chosen: bool = False  # the user left it out, so no twin is bought in its place


class Rules:
    def __init__(self, registry: Registry, selection: Selection, machine: Machine, set_names: list[str]) -> None:
        self._selection, self._machine = selection, machine
        self.panel = selection.panel or selection.default_panel
        panels = {*PANELS, *(name for channel in registry.channels.values() for name in channel.panel or ())}
        if self.panel not in panels:
            raise bad_input(f"there is no panel '{self.panel}'. {nearest(self.panel, panels)}")
        matches = [resolve(word, registry) for word in (*selection.only, *selection.also)]
        listed = {kind: {n for match in matches if match.kind == kind for n in match.names} for kind in _KINDS}
        self.pinned = listed["name"] | (set() if selection.only else set(set_names))  # each gets a seat of its own
        self.named = self.pinned | listed["model"] | set(set_names)
        self._grouped = listed["group"]
        self._skipped = {name: word for word in selection.skip for name in resolve_skipped(word, registry)}
        known = vocabulary(registry)  # the settings may speak of another registry's channels
        default_skip = [word for word in selection.default_skip if word.lower() in known or not registry.custom]
        self._unliked = {name for word in default_skip for name in resolve_skipped(word, registry)}
        self.skipped_by_name = {
            n for w in selection.skip if (m := resolve(w, registry)).kind == "name" for n in m.names
        }
        self.wanted = self.pinned | listed["model"] | {c.name for c in registry.channels.values() if self._invited(c)}
        self._behind_named = {name for head in self.pinned | listed["model"] for name in registry.chain(head)}

    def barrier(self, channel: Channel) -> Barrier | None:
        return self._forbidden(channel) or self._unless_named(channel) or self._missing(channel) or self._wary(channel)

    def unwanted(self, channel: Channel) -> Barrier:
        """Why a channel that nothing bars has no seat."""
        if self._selection.only:
            return Barrier("not selected")
        if channel.explicit_only:
            return Barrier("runs only when named", "--only NAME")
        return Barrier(f"not in the {self.panel} panel", f"--panel {channel.panel[0]}" if channel.panel else "")

    def _invited(self, channel: Channel) -> bool:
        if channel.explicit_only:
            return False
        if channel.name in self._grouped:
            return not self._selection.panel or channel.in_panel(self.panel)
        return not self._selection.only and channel.in_panel(self.panel)

    def _forbidden(self, channel: Channel) -> Barrier | None:
        """What holds even for a channel that is named, and for every fallback."""
        selection = self._selection
        if channel.name in self._skipped:
            return Barrier(f"--skip {self._skipped[channel.name]}", chosen=True)
        if selection.within is not None and channel.name not in selection.within:
            return Barrier("not selected", chosen=True)
        if selection.only and not (channel.name in self._grouped or channel.name in self._behind_named):
            return Barrier("not selected", chosen=True)
        if selection.local_only and not channel.local:
            return Barrier("--local-only")
        if selection.no_training and (channel.trains_on_input or channel.may_train):
            return Barrier(f"{'trains' if channel.trains_on_input else 'may train'} on input (--no-training)")
        return None

    def _unless_named(self, channel: Channel) -> Barrier | None:
        if channel.name in self.named:
            return None
        if not channel.enabled:
            return Barrier("off", "--only NAME, or `enabled: true` in settings.yaml", chosen=True)
        if channel.name in self._unliked:
            return Barrier("skipped in settings.yaml", chosen=True)
        if self.panel == "free" and channel.paid and channel.name not in self.wanted:
            return Barrier("not in the free panel")
        return None

    def _missing(self, channel: Channel) -> Barrier | None:
        problem = self._machine.obstacle(channel)
        return Barrier(problem.detail, problem.suggested_fix, problem) if problem else None

    def _wary(self, channel: Channel) -> Barrier | None:
        """What the user can overrule by naming the channel."""
        if channel.name in self.named:
            return None
        if channel.trains_on_input and not (self._selection.allow_training or self.panel == "free"):
            return Barrier("trains on input", "--panel free, or `allow_training: true` in settings.yaml")
        if channel.paid and channel.price is None:
            return Barrier("PAID at an unknown price", "--only NAME, or give it a `price`")
        if refusal := self._machine.refusals.get(channel.quota_group):
            reason = f"{channel.quota_group} refused earlier today, resets in {duration(refusal.until - time.time())}"
            return Barrier(reason, "--only NAME tries it anyway", Problem("quota", reason, channel.name))
        return None


_KINDS = ("name", "model", "group")
