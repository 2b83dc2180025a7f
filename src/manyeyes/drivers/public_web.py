"""Asks a public web server for a page's status. The URL is untrusted, so nothing private may be reached through it."""

import asyncio
import socket
import ssl
import threading
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from functools import cache
from ipaddress import IPv4Address, ip_address, ip_network
from typing import NamedTuple

import httpx

from manyeyes import __version__
from manyeyes.drivers.http import NetworkError

CONNECT_SECONDS = 4
MOST_ADDRESSES = 3
_PORTS = {"http": 80, "https": 443}
_GLOBAL_V6 = ip_network("2000::/3")  # outside it lie the forms that wrap an IPv4 address: mapped, NAT64
# Not public, though some versions of Python say so: protocol ranges, tunnels, and Azure's host service.
_SPECIAL = [
    *map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20"))
]
_LOCAL_NAMES = (".localhost", ".local", ".localdomain", ".internal", ".lan", ".home", ".corp", ".arpa")


class RefusedError(Exception):
    """The guard does not let this URL be fetched."""


class NoSuchHostError(Exception):
    """The name has no address. Some systems say the same when they are offline."""


class PageStatus(NamedTuple):
    status: int
    location: str = ""


Resolver = Callable[[str], Awaitable[Sequence[str]]]
Connector = Callable[[str, str], Awaitable[PageStatus]]  # the URL, and the address to ask


def is_public(text: str) -> bool:
    address = ip_address(text)
    routed = isinstance(address, IPv4Address) or address in _GLOBAL_V6
    return routed and address.is_global and not address.is_multicast and not any(address in net for net in _SPECIAL)


async def resolve(host: str) -> list[str]:
    """In a thread of its own: a look-up cannot be cancelled, and one in the loop's pool would hold up the exit."""
    found: Future[list[str]] = Future()
    found.set_running_or_notify_cancel()

    def look_up() -> None:
        try:
            found.set_result([str(row[4][0]) for row in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)])
        except (OSError, UnicodeError) as error:
            unknown = isinstance(error, socket.gaierror) and error.errno == socket.EAI_NONAME
            found.set_exception(NoSuchHostError() if unknown else NetworkError("the name look-up failed", sent=False))

    threading.Thread(target=look_up, daemon=True).start()
    return await asyncio.wrap_future(found)


async def connect(url: str, address: str) -> PageStatus:
    """A GET to exactly this address, with the certificate checked for the URL's host. The body is not read.

    A bare transport has no cookies, no .netrc, no redirects and no proxy, which would look the name up again."""
    target = httpx.URL(url)
    request = httpx.Request(
        "GET",
        target.copy_with(host=address),
        headers={"host": target.netloc.decode(), "user-agent": f"manyeyes/{__version__}", "accept": "*/*"},
        extensions={"sni_hostname": target.raw_host.decode(), "timeout": {"connect": CONNECT_SECONDS}},
    )
    try:
        async with httpx.AsyncHTTPTransport(verify=_trust()) as transport:
            response = await transport.handle_async_request(request)
            await response.aclose()
    except (httpx.HTTPError, OSError) as error:
        unsent = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
        raise NetworkError(f"{type(error).__name__}: {error}".removesuffix(": "), sent=not unsent) from None
    return PageStatus(response.status_code, response.headers.get("location", ""))


async def visit(url: str, resolver: Resolver = resolve, connector: Connector = connect) -> PageStatus:
    """One request, to an address that was checked. The caller owns redirects and the deadline."""
    host = _host(url)
    try:
        addresses = [str(ip_address(host))]
    except ValueError:
        if "." not in (name := host.rstrip(".")) or name.endswith(_LOCAL_NAMES):
            raise RefusedError("not a public name") from None
        addresses = list(dict.fromkeys(await resolver(host)))
    if not addresses or not all(map(is_public, addresses)):
        raise RefusedError("not a public address")
    *others, last = sorted(addresses, key=lambda address: ":" in address)[:MOST_ADDRESSES]
    for address in others:
        try:
            return await connector(url, address)
        except NetworkError as error:
            if error.sent:
                raise
    return await connector(url, last)


def _host(url: str) -> str:
    try:
        target = httpx.URL(url)
        host = target.host and target.raw_host.decode("ascii")
    except (httpx.InvalidURL, ValueError):
        raise RefusedError("not a valid URL") from None
    if target.scheme not in _PORTS or not host:
        raise RefusedError("not an http(s) URL")
    if target.userinfo:
        raise RefusedError("it holds a login")
    if target.port not in (None, _PORTS[target.scheme]):
        raise RefusedError("not the usual port")
    return host


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()
