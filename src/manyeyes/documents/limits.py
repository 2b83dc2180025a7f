"""How much is read before a refusal."""

MB = 1_000_000
MOST_INPUT = 50 * MB
MOST_UNPACKED = 200 * MB


class UnusableError(Exception):
    """A file that yields no text. A named one ends the command; one in a folder is listed."""

    def __init__(self, reason: str, fix: str, *, unread: bool = True) -> None:
        super().__init__(reason)
        self.reason = reason
        self.fix = fix
        self.unread = unread


class TooLargeError(UnusableError):
    def __init__(self) -> None:
        fix = "Review it in several rounds, or leave large files out with --exclude."
        super().__init__(f"over the limit of {MOST_INPUT // MB} MB of input", fix)
