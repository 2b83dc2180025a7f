"""What the live table shows of one call."""

from typing import NamedTuple


class ProgressRow(NamedTuple):
    label: str
    state: str
    style: str = ""  # the colour of the state
    share_done: float | None = None  # from 0 to 1, if it is known
    elapsed: str = ""
    tokens: str = ""
