"""Turns a stream of bytes into lines, however it was cut into chunks, in bounded memory."""

MAX_LINE_BYTES = 16_000_000
_PEEK_BYTES = 200


class LineTooLongError(Exception):
    pass


class LineSplitter:
    """Splits on LF only: U+2028 and its kin are legal inside a JSON string."""

    def __init__(self) -> None:
        self._pending = bytearray()
        self._at_start = True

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
        if not self._pending:
            return []
        return self.feed(b"\n")

    def peek(self) -> str:
        """The end of the unfinished line."""
        return self._pending[-_PEEK_BYTES:].decode("utf-8", "replace")

    def _decode(self, data: bytearray) -> list[str]:
        text = data.decode("utf-8", "replace")
        if self._at_start:
            text = text.removeprefix("\ufeff")  # a byte order mark
            self._at_start = False
        return [line.removesuffix("\r") for line in text.split("\n")]
