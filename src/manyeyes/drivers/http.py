"""HTTP. httpx's exceptions are translated here, once."""

import ssl
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import Any, NamedTuple

from manyeyes import __version__
from manyeyes.core.channel import is_loopback

# httpx loads its own command line, and with it click, rich and pygments, unless that import fails.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
# httpcore tries to import sniffio several times a request. If it is missing, each try would search the whole path.
if "sniffio" not in sys.modules and not find_spec("sniffio"):
    sys.modules["sniffio"] = None  # type: ignore[assignment]
import httpx  # noqa: E402

CONNECT_SECONDS = 20
USUAL_PORTS = {"http": 80, "https": 443}
USER_AGENT = f"manyeyes/{__version__}"

_ERRORS_BEFORE_SENDING = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL)


class NetworkError(Exception):
    def __init__(self, detail: str, *, sent: bool) -> None:
        super().__init__(detail)
        self.sent = sent  # whether the server may have received the request

    @classmethod
    def of(cls, error: Exception) -> "NetworkError":
        """Translates an error of httpx or of the system."""
        detail = f"{type(error).__name__}: {error}".removesuffix(": ")
        return cls(detail, sent=not isinstance(error, _ERRORS_BEFORE_SENDING))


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


class _ClientKind(NamedTuple):
    is_local: bool
    is_secure: bool


class Http:
    """Shared clients. They follow no redirect, which would carry a key along, and the caller owns the deadline."""

    def __init__(self) -> None:
        self._clients: dict[_ClientKind, httpx.AsyncClient] = {}

    @asynccontextmanager
    async def stream(
        self, method: str, url: str, headers: Mapping[str, str], body: Any = None
    ) -> AsyncIterator[Response]:
        try:
            client = self._client_for(url)
            async with client.stream(method, url, headers=headers, json=body) as response:
                yield Response(response.status_code, response.headers, response.aiter_bytes())
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise NetworkError.of(error) from None

    async def __aenter__(self) -> "Http":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()

    def _client_for(self, url: str) -> httpx.AsyncClient:
        kind = _ClientKind(is_local=is_loopback(url), is_secure=url.startswith("https"))
        if kind not in self._clients:
            try:
                self._clients[kind] = _new_client(kind)
            except (ImportError, ValueError, OSError) as error:
                raise NetworkError(f"the proxy or CA settings cannot be used: {error}", sent=False) from None
        return self._clients[kind]


def _new_client(kind: _ClientKind) -> httpx.AsyncClient:
    # Loading the CA bundle is slow, and plain http has no use for it.
    tls = httpx.create_ssl_context() if kind.is_secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.AsyncClient(
        verify=tls,
        trust_env=not kind.is_local,  # a proxy must not see what was meant for this machine
        timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
        # Some servers drop a kept connection, and a call that may have arrived is not sent twice.
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        headers={"user-agent": USER_AGENT},
    )
