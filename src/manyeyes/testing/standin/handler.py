"""One HTTP exchange: reads a request, and plays a reply."""

import json
import re
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import unquote

from manyeyes.core.lookup import Json, parse_json, text_at
from manyeyes.testing.standin.script import ReceivedRequest, ScriptedReply
from manyeyes.testing.standin.wire import WIRES
from manyeyes.testing.standin.wire.base import Wire

_BEAT_SECONDS = 0.05


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, answer: Callable[[ReceivedRequest], ScriptedReply], closed: threading.Event, *args: Any) -> None:
        self._answer, self._closed = answer, closed
        with suppress(ConnectionError):  # callers may hang up at any time
            super().__init__(*args)

    def log_message(self, format: str, *args: Any) -> None:
        """`StandIn.requests` is the log."""

    def do_POST(self) -> None:
        request = self._read()
        reply = self._answer(request)
        while reply.hold and not reply.hold.wait(_BEAT_SECONDS) and not self._closed.is_set():
            continue
        if self._closed.wait(reply.delay):
            self.close_connection = True
        elif reply.body is not None:
            self._send(reply, reply.body)
        elif reply.status != 200:
            self._send(reply, "")
        elif not request.protocol:
            self._send(reply, reply.text)
        elif (wire := WIRES[request.protocol]).streams(request):
            self._stream(reply, wire, reply.served_model or request.model)
        elif reply.stream_error:
            self._send(reply, wire.error(reply.stream_error))
        else:
            self._send(reply, wire.whole(reply, reply.served_model or request.model))

    do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_POST

    def _read(self) -> ReceivedRequest:
        text = self._read_body().decode("utf-8", "replace")
        body = text if (parsed := parse_json(text)) is None else parsed
        headers = {name.lower(): value for name, value in self.headers.items()}
        for protocol, wire in WIRES.items():
            if self.command == "POST" and (found := re.search(wire.PATH, self.path.partition("?")[0])):
                model = unquote(found.groupdict().get("model", "")) or text_at(body, "model")
                return ReceivedRequest(self.command, self.path, headers, body, model, protocol)
        return ReceivedRequest(self.command, self.path, headers, body)

    def _read_body(self) -> bytes:
        if self.headers.get("transfer-encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        body = bytearray()
        while size := int(self.rfile.readline().strip() or b"0", 16):
            body += self.rfile.read(size + 2)[:size]
        self.rfile.readline()
        return bytes(body)

    def _start(self, reply: ScriptedReply, headers: dict[str, str]) -> None:
        self.send_response(reply.status)
        scripted = {name.lower(): value for name, value in reply.headers.items()}
        for name, value in {"connection": "close", **headers, **scripted}.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, reply: ScriptedReply, body: Json | list[Any] | str | bytes) -> None:
        kind = "text/plain; charset=utf-8" if isinstance(body, str | bytes) else "application/json"
        body = body if isinstance(body, str | bytes) else json.dumps(body)
        data = body.encode() if isinstance(body, str) else body
        self._start(reply, {"content-type": kind, "content-length": str(len(data))})
        if self.command != "HEAD":
            self.wfile.write(data[: len(data) // 2] if reply.stop == "cut" else data)

    def _stream(self, reply: ScriptedReply, wire: Wire, model: str) -> None:
        self._start(reply, {"content-type": wire.CONTENT_TYPE, "transfer-encoding": "chunked"})
        opening, closing = wire.events(reply, model)
        self._write(map(wire.frame, opening))
        while reply.endless and not self._closed.is_set():
            self._write([wire.frame(wire.delta(reply, model, reply.text))])
        while reply.hang and not self._closed.wait(_BEAT_SECONDS):
            self._write([wire.KEEP_ALIVE])
        if reply.stop == "cut" or self._closed.is_set():
            return
        if reply.stream_error:
            self._write([wire.frame(wire.error(reply.stream_error))])
        elif reply.stop != "none":
            self._write([*map(wire.frame, closing), wire.TRAILER])
        self.wfile.write(b"0\r\n\r\n")

    def _write(self, frames: Iterable[str]) -> None:
        for frame in filter(None, frames):
            data = frame.encode("utf-8", "backslashreplace")  # a lone surrogate becomes its JSON escape
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
