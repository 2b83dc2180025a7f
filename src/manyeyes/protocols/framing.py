"""A response body to JSON objects: server-sent events, JSON lines, or one plain document."""

from collections.abc import Iterator

from manyeyes.core.lines import MAX_LINE_BYTES, LineSplitter, LineTooLongError
from manyeyes.core.lookup import Json, parse_json

_IGNORED_FIELDS = ("", "id", "retry")  # a line with no field is a comment
_BYTES_TO_KEEP_A_STRING = 60


class Framer:
    def __init__(self) -> None:
        self._lines = LineSplitter()
        self._event = ""
        self._data: list[str] = []
        self._stray: list[str] = []
        self._held = 0
        self._has_events = False
        self.damaged = False  # an event was not JSON, so a piece of the answer may be missing

    @property
    def stray(self) -> str:
        """What was neither an event nor JSON, such as a proxy's error page."""
        return "\n".join(self._stray)

    def feed(self, chunk: bytes) -> Iterator[Json]:
        for line in self._lines.feed(chunk):
            yield from self._line(line)

    def finish(self) -> Iterator[Json]:
        for line in self._lines.flush():
            yield from self._line(line)
        document = parse_json(self.stray)
        items = document if isinstance(document, list) else [document]
        for item in items:
            if isinstance(item, dict):
                self._stray = []
                yield item

    def _line(self, line: str) -> Iterator[Json]:
        field, _, value = line.partition(":")
        if not line.strip():
            yield from self._end_event()
        elif field == "data":
            yield from self._data_line(value.removeprefix(" "))
        elif field == "event":
            self._event = value.strip()
        elif field not in _IGNORED_FIELDS:
            yield from self._other_line(line)

    def _data_line(self, value: str) -> Iterator[Json]:
        self._hold(self._data, value)
        # Not every server puts a blank line between events.
        if len(self._data) == 1 and _ends_like_an_object(value):
            data = self._take_object()
            if data is not None:
                yield data

    def _other_line(self, line: str) -> Iterator[Json]:
        if line.startswith("{") and not self._stray:
            data = parse_json(line)
            if isinstance(data, dict):
                yield data
                return
        if self._has_events and _ends_like_an_object(line):
            self.damaged = True
        self._hold(self._stray, line)

    def _end_event(self) -> Iterator[Json]:
        lines = self._data
        if lines:
            data = self._take_object()
            if data is not None:
                yield data
            elif self._event == "error":
                yield {"error": "\n".join(lines)}
            elif lines[0].lstrip().startswith("{") or _ends_like_an_object(lines[-1]):
                self.damaged = True
        self._event = ""
        self._data = []

    def _take_object(self) -> Json | None:
        data = parse_json("\n".join(self._data))
        if not isinstance(data, dict):
            return None
        if self._event == "error" and "error" not in data:
            data = {"error": data}
        self._has_events = True
        self._event = ""
        self._data = []
        self._held = 0
        return data

    def _hold(self, lines: list[str], line: str) -> None:
        self._held += len(line) + _BYTES_TO_KEEP_A_STRING
        if self._held > MAX_LINE_BYTES:
            raise LineTooLongError
        lines.append(line)


def _ends_like_an_object(line: str) -> bool:
    return line.rstrip().endswith("}")
