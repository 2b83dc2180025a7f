"""What the scenarios share."""

import hashlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from manyeyes.testing.rig import Rig


class Expectation(NamedTuple):
    """One line of selftest's output."""

    text: str
    holds: bool


Expectations = Iterator[Expectation]
Scenario = Callable[[Rig], Expectations]


def expect(text: str, *conditions: bool) -> Expectation:
    """An expectation that holds if all the conditions do."""
    return Expectation(text, holds=all(conditions))


def made_up_key(prefix: str = "sk-or-v1-", length: int = 48) -> str:
    """A key that is assembled when needed, so that no file of ours looks as if it held one."""
    digits = hashlib.sha512(prefix.encode()).hexdigest()
    return prefix + digits[:length]


def called(rig: Rig) -> list[str]:
    """The model of each call that has reached the stand-in, sorted."""
    return sorted(request.model for request in rig.vendor.calls())


def codes(rig: Rig) -> dict[str, str | None]:
    """For each channel of the newest run, the code of the problem that it ended with."""
    channels = rig.diagnostics()["channels"]
    return {name: channel["problem"] for name, channel in channels.items()}
