"""A response body to JSON objects: server-sent events, JSON lines, or one plain document."""

from collections.abc import Iterator

from manyeyes.core.lines import MAX_LINE_BYTES, LineSplitter, LineTooLongError
from manyeyes.core.lookup import Json, parse_json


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
        whole = parse_json(self.stray)
        for item in whole if isinstance(whole, list) else [whole]:
            if isinstance(item, dict):
                self._stray = []
                yield item

    def _line(self, line: str) -> Iterator[Json]:
        field, _, value = line.partition(":")
        if not line.strip():
            yield from self._end_event()
        elif field == "data":
            self._hold(self._data, value.removeprefix(" "))
            # Not every server puts a blank line between events.
            if len(self._data) == 1 and value.rstrip().endswith("}") and (data := self._take_object()) is not None:
                yield data
        elif field == "event":
            self._event = value.strip()
        elif line.startswith("{") and not self._stray and isinstance(data := parse_json(line), dict):
            yield data
        elif field not in ("", "id", "retry"):
            self.damaged |= self._has_events and line.rstrip().endswith("}")
            self._hold(self._stray, line)

    def _end_event(self) -> Iterator[Json]:
        if self._data and (data := self._take_object()) is not None:
            yield data
        elif self._data and self._event == "error":
            yield {"error": "\n".join(self._data)}
        elif self._data and (self._data[0].lstrip().startswith("{") or self._data[-1].rstrip().endswith("}")):
            self.damaged = True
        self._event, self._data = "", []

    def _take_object(self) -> Json | None:
        data = parse_json("\n".join(self._data))
        if not isinstance(data, dict):
            return None
        self._has_events = True
        failed = self._event == "error" and "error" not in data
        self._event, self._data, self._held = "", [], 0
        return {"error": data} if failed else data

    def _hold(self, lines: list[str], line: str) -> None:
        self._held += len(line) + 60  # with what Python needs to keep a string
        if self._held > MAX_LINE_BYTES:
            raise LineTooLongError
        lines.append(line)
