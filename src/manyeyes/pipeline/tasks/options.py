"""What the command line asked for. A task keeps it, so that a later `run` holds to it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from manyeyes.channels.selection import Selection
from manyeyes.core.lookup import Json
from manyeyes.core.problems import bad_input
from manyeyes.pipeline.tasks.kinds import ROLES
from manyeyes.privacy.gate import Policy

_ADDED_UP = ("skip", "models", "terms")


@dataclass(frozen=True)
class TaskOptions:
    selection: Selection = field(default_factory=Selection)
    policy: Policy = field(default_factory=Policy)
    channels: Path | None = None
    max_cost: float | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    mode: str = ""
    test: str = ""

    def as_json(self) -> Json:
        """Only what was given."""
        return _given(
            {
                "selection": _given(asdict(self.selection), asdict(Selection())),
                "policy": _given(self.policy._asdict(), Policy()._asdict()),
                "channels": self.channels and str(self.channels.resolve()),
                "max_cost": self.max_cost,
                "roles": dict(self.roles),
                "mode": self.mode,
                "test": self.test,
            },
            {"selection": {}, "policy": {}, "roles": {}, "mode": "", "test": ""},
        )

    def for_task(self, kept: Json) -> "TaskOptions":
        """A task's own roles and test command stand, since a person may have approved them. The rest is laid over."""
        now = self.as_json()
        return TaskOptions(
            Selection(**_laid_over(kept.get("selection", {}), now.get("selection", {}))),
            Policy(**_laid_over(kept.get("policy", {}), now.get("policy", {}))),
            self.channels or (Path(kept["channels"]) if "channels" in kept else None),
            self.max_cost,
            {**self.roles, **kept.get("roles", {})},
            self.mode or kept.get("mode", ""),
            kept.get("test") or self.test,
        )


def parse_roles(assignments: Sequence[str]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for assignment in assignments:
        role, _, channel = (part.strip() for part in assignment.partition("="))
        if role.lower() not in ROLES or not channel:
            raise bad_input(f"--role takes ROLE=CHANNEL, not '{assignment}'", f"The roles are {', '.join(ROLES)}.")
        if roles.setdefault(role.lower(), channel) != channel:
            raise bad_input(f"--role gives {role} two channels", "Give one of the two.")
    return roles


def _given(values: Json, defaults: Json) -> Json:
    return {name: value for name, value in values.items() if value != defaults.get(name)}


def _laid_over(kept: Json, now: Json) -> dict[str, Any]:
    added = {name: [*kept.get(name, ()), *now[name]] for name in _ADDED_UP if name in now}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in (kept | now | added).items()}
