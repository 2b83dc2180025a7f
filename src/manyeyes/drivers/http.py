"""HTTP. httpx's exceptions are translated here, once."""

import ssl
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

from manyeyes import __version__
from manyeyes.core.channel import is_loopback

# httpx loads its own command line, and with it click, rich and pygments, unless that import fails.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
import httpx  # noqa: E402

CONNECT_SECONDS = 20
USUAL_PORTS = {"http": 80, "https": 443}


class NetworkError(Exception):
    def __init__(self, detail: str, *, sent: bool) -> None:
        super().__init__(detail)
        self.sent = sent  # whether the server may have received the request


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    chunks: AsyncIterator[bytes]

    async def read(self, limit: int) -> bytes:
        """The body, or its start once that passes the limit."""
        body = bytearray()
        async for chunk in self.chunks:
            body += chunk
            if len(body) > limit:
                break
        return bytes(body)


class Http:
    """Shared clients. They follow no redirect, which would carry a key along, and the caller owns the deadline."""

    def __init__(self) -> None:
        self._clients: dict[tuple[bool, bool], httpx.AsyncClient] = {}

    @asynccontextmanager
    async def stream(
        self, method: str, url: str, headers: Mapping[str, str], body: Any = None
    ) -> AsyncIterator[Response]:
        try:
            async with self._client(url).stream(method, url, headers=headers, json=body) as response:
                yield Response(response.status_code, response.headers, response.aiter_bytes())
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            unsent = httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError | httpx.InvalidURL
            detail = f"{type(error).__name__}: {error}".removesuffix(": ")
            raise NetworkError(detail, sent=not isinstance(error, unsent)) from None

    async def __aenter__(self) -> "Http":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    def _client(self, url: str) -> httpx.AsyncClient:
        kind = local, secure = is_loopback(url), url.startswith("https")
        if kind not in self._clients:
            try:
                self._clients[kind] = httpx.AsyncClient(
                    # Loading the CA bundle is slow, and plain http has no use for it.
                    verify=httpx.create_ssl_context() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                    trust_env=not local,  # a proxy must not see what was meant for this machine
                    timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
                    # Some servers drop a kept connection, and a call that may have arrived is not sent twice.
                    limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
                    headers={"user-agent": f"manyeyes/{__version__}"},
                )
            except (ImportError, ValueError, OSError) as error:
                raise NetworkError(f"the proxy or CA settings cannot be used: {error}", sent=False) from None
        return self._clients[kind]
