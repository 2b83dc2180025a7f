"""Bytes to lines, however they were split on the way, in bounded memory."""

MAX_LINE_BYTES = 16_000_000


class LineTooLongError(Exception):
    pass


class LineSplitter:
    """Splits on LF only: U+2028 and its kin are legal inside a JSON string."""

    def __init__(self) -> None:
        self._pending = bytearray()
        self._first = True

    def feed(self, chunk: bytes) -> list[str]:
        whole, newline, rest = chunk.rpartition(b"\n")
        lines = []
        if newline:
            lines = self._decode(self._pending + whole)
            self._pending.clear()
        self._pending += rest
        if len(self._pending) > MAX_LINE_BYTES:
            raise LineTooLongError
        return lines

    def flush(self) -> list[str]:
        """The last line, if no newline ended it."""
        return self.feed(b"\n") if self._pending else []

    def peek(self) -> str:
        """The end of the unfinished line."""
        return self._pending[-200:].decode("utf-8", "replace")

    def _decode(self, data: bytearray) -> list[str]:
        text = data.decode("utf-8-sig" if self._first else "utf-8", "replace")
        self._first = False
        return [line.removesuffix("\r") for line in text.split("\n")]
