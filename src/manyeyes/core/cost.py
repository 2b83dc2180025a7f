"""An amount of money that may not be known."""

from msgspec import Struct


class Cost(Struct, frozen=True):
    """An unknown cost still counts against a limit, at what was set aside for it, but is never shown as a figure."""

    counted: float = 0
    known: bool = True

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.counted + other.counted, self.known and other.known)

    @property
    def usd(self) -> float | None:
        """The figure for reports and JSON."""
        return round(self.counted, 8) if self.known else None
