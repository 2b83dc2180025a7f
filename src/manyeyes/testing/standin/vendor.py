"""The server, its script and its record of requests."""

import socket
import socketserver
import threading
from typing import Any, Self

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.handler import Handler
from manyeyes.testing.standin.script import ReceivedRequest, Scripted, ScriptedReply, resolve, take_next
from manyeyes.testing.standin.wire import WIRES

_HOST = "127.0.0.1"
_ANY_MODEL = "*"


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024


class StandIn:
    """A vendor on a free port of loopback. It serves while it is open in a `with` block."""

    def __init__(self) -> None:
        self.requests: list[ReceivedRequest] = []
        self._scripts: dict[str, list[Scripted]] = {_ANY_MODEL: [ScriptedReply()]}
        self._routes: dict[tuple[str, str], Scripted] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = _Server((_HOST, 0), self._handle_connection)
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self.port: int = self._server.server_address[1]
        self.url = f"http://{_HOST}:{self.port}"

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        with socket.create_connection((_HOST, self.port)):  # wakes the thread that waits for a caller
            self._thread.join()
        self._server.server_close()

    def provider(self, protocol: str = "openai-chat", **fields: Any) -> Json:
        """An entry for the `providers` of channels.json."""
        base_url = self.url + WIRES[protocol].BASE
        return {"protocol": protocol, "base_url": base_url, **fields}

    def script(self, model: str, *replies: Scripted) -> None:
        """Replies are played in order and the last one repeats. The model "*" stands for any other."""
        if not replies:
            replies = (ScriptedReply(),)
        with self._lock:
            self._scripts[model] = list(replies)

    def route(self, method: str, path: str, reply: Scripted) -> None:
        """Scripts any other endpoint. A path without a query matches every query."""
        self._routes[method.upper(), path] = reply

    def calls(self, model: str | None = None) -> list[ReceivedRequest]:
        """The model calls so far, to that model or to any."""
        calls = [request for request in self.requests if request.protocol]
        if model is None:
            return calls
        return [call for call in calls if call.model == model]

    def _serve(self) -> None:
        while not self._closed.is_set():
            self._server.handle_request()

    def _handle_connection(self, *connection: Any) -> Handler:
        return Handler(self._answer, self._closed, *connection)

    def _answer(self, request: ReceivedRequest) -> ScriptedReply:
        with self._lock:
            self.requests.append(request)
            scripted = self._next(request)
        return resolve(scripted, request)

    def _next(self, request: ReceivedRequest) -> Scripted:
        for path in (request.path, request.bare_path):
            route = (request.method, path)
            if route in self._routes:
                return self._routes[route]
        if request.protocol:
            replies = self._scripts.get(request.model, self._scripts[_ANY_MODEL])
            return take_next(replies)

        upgrade = request.headers.get("upgrade", "")
        if upgrade.lower() == "websocket":
            return _error(426, "WebSockets are not served")
        return _error(404, f"no route for {request.method} {request.path}")


def _error(status: int, message: str) -> ScriptedReply:
    return ScriptedReply(status=status, body={"error": {"message": message}})
