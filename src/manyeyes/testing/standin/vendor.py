"""The server, its script and its record of requests."""

import socket
import socketserver
import threading
from typing import Any, Self

from manyeyes.core.lookup import Json
from manyeyes.testing.standin.handler import Handler
from manyeyes.testing.standin.script import ReceivedRequest, Scripted, ScriptedReply, resolve
from manyeyes.testing.standin.wire import WIRES


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 1024


class StandIn:
    def __init__(self) -> None:
        self.requests: list[ReceivedRequest] = []
        self._scripts: dict[str, list[Scripted]] = {"*": [ScriptedReply()]}
        self._routes: dict[tuple[str, str], Scripted] = {}
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._server = _Server(("127.0.0.1", 0), lambda *args: Handler(self._answer, self._closed, *args))
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self.port: int = self._server.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closed.set()
        with socket.create_connection(("127.0.0.1", self.port)):  # wakes the thread that waits for a caller
            self._thread.join()
        self._server.server_close()

    def provider(self, protocol: str = "openai-chat", **fields: Any) -> Json:
        """An entry for the `providers` of channels.json."""
        return {"protocol": protocol, "base_url": self.url + WIRES[protocol].BASE, **fields}

    def script(self, model: str, *replies: Scripted) -> None:
        """Replies are played in order and the last one repeats. The model "*" stands for any other."""
        with self._lock:
            self._scripts[model] = list(replies) or [ScriptedReply()]

    def route(self, method: str, path: str, reply: Scripted) -> None:
        """Any other endpoint. A path without a query matches every query."""
        self._routes[method.upper(), path] = reply

    def calls(self, model: str | None = None) -> list[ReceivedRequest]:
        return [request for request in self.requests if request.protocol and model in (None, request.model)]

    def _serve(self) -> None:
        while not self._closed.is_set():
            self._server.handle_request()

    def _answer(self, request: ReceivedRequest) -> ScriptedReply:
        with self._lock:
            self.requests.append(request)
            scripted = self._next(request)
        return resolve(scripted, request)

    def _next(self, request: ReceivedRequest) -> Scripted:
        for path in (request.path, request.path.partition("?")[0]):
            if (request.method, path) in self._routes:
                return self._routes[request.method, path]
        if request.protocol:
            replies = self._scripts.get(request.model) or self._scripts["*"]
            return replies.pop(0) if len(replies) > 1 else replies[0]
        if request.headers.get("upgrade", "").lower() == "websocket":
            return ScriptedReply(status=426, body={"error": {"message": "WebSockets are not served"}})
        return ScriptedReply(status=404, body={"error": {"message": f"no route for {request.method} {request.path}"}})
