"""What the scenarios share."""

import hashlib
from collections.abc import Callable, Iterator

from manyeyes.testing.rig import Rig

Claims = Iterator[tuple[str, object]]
Scenario = Callable[[Rig], Claims]


def made_up_key(prefix: str = "sk-or-v1-", length: int = 48) -> str:
    """Assembled when needed, so that no file of ours looks as if it held a key."""
    return prefix + hashlib.sha512(prefix.encode()).hexdigest()[:length]


def called(rig: Rig) -> list[str]:
    return sorted(request.model for request in rig.vendor.calls())


def codes(rig: Rig) -> dict[str, str | None]:
    """By channel, the problem that it ended with."""
    return {name: channel["problem"] for name, channel in rig.diagnostics()["channels"].items()}
