"""What a protocol module provides."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

from manyeyes.core.channel import Channel, Provider
from manyeyes.core.events import End, Event, Fault
from manyeyes.core.lookup import Json


class ApiRequest(NamedTuple):
    channel: Channel
    provider: Provider
    system: str
    user: str
    paused: tuple[Mapping[str, Any], ...] = ()


class StreamDecoder(Protocol):
    def decode(self, data: Json) -> Iterator[Event]: ...


class WireProtocol(Protocol):
    WEB: Json  # added to the body to turn the vendor's search on; empty if the protocol has none

    def headers(self, key: str) -> dict[str, str]: ...

    def request(self, ask: ApiRequest) -> tuple[str, Json]:
        """The path below the base URL, and the body."""

    def decoder(self) -> StreamDecoder: ...


def bearer(key: str) -> dict[str, str]:
    return {"authorization": f"Bearer {key}"} if key else {}


def ending(reason: str, *, normal: Collection[str], refused: Collection[str] = ()) -> Iterator[Event]:
    """Stop reasons are allow-listed: vendors keep adding them, and an unknown one is not a whole answer."""
    if reason in refused:
        yield Fault("refused", f"the vendor stopped the answer ({reason})")
    elif reason not in normal:
        yield Fault("truncated", f"the answer stopped early ({reason or 'no reason given'})")
    yield End(reason)
