"""One attempt over HTTP."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from manyeyes.core.channel import Channel
from manyeyes.core.events import Fault
from manyeyes.core.faults import classify
from manyeyes.core.lines import MAX_LINE_BYTES, LineTooLongError
from manyeyes.core.lookup import Json
from manyeyes.engine.reply import Reply
from manyeyes.privacy.gate import ClearedPrompt
from manyeyes.protocols import PROTOCOLS, errors, request_headers, web_search
from manyeyes.protocols.base import ApiRequest, StreamDecoder
from manyeyes.protocols.framing import Framer

if TYPE_CHECKING:
    from manyeyes.drivers.http import Http, Response

MAX_CONTINUATIONS = 5
MAX_ERROR_BYTES = 200_000
USAGE_SECONDS = 2  # after the terminal signal, for the usage that follows it
_DAMAGED = Fault("truncated", "a piece of the stream was not JSON, so part of the answer may be missing", True)


async def exchange(
    http: "Http", channel: Channel, key: str, prompt: ClearedPrompt, reply: Reply, paused: tuple[Mapping[str, Any], ...]
) -> None:
    from manyeyes.drivers.http import NetworkError

    provider = channel.provider
    assert provider
    protocol = PROTOCOLS[provider.protocol]
    path, body = protocol.request(ApiRequest(channel, provider, prompt.system, prompt.user, paused))
    body = {**provider.body, **(web_search(provider) if channel.web else {}), **body}
    try:
        async with http.stream("POST", provider.base_url + path, request_headers(provider, key), body) as response:
            if response.status != 200:
                text = (await response.read(MAX_ERROR_BYTES)).decode("utf-8", "replace")
                reply.fail(errors.from_response(response.status, response.headers, text))
                return
            reply.accepted = True
            await _read_stream(response, protocol.decoder(), reply)
    except NetworkError as error:
        if not reply.ended:
            cut = "the connection broke during the answer: " if reply.chars else ""
            reply.fail(Fault("truncated" if cut else "network", f"{cut}{error} ({provider.base_url})", retryable=True))
    except LineTooLongError:
        reply.fail(Fault("overflow", f"one event of the stream passed {MAX_LINE_BYTES // 10**6} MB"))


async def _read_stream(response: "Response", decoder: StreamDecoder, reply: Reply) -> None:
    framer = Framer()

    def take(objects: Iterable[Json]) -> None:
        for data in objects:
            fault = errors.from_stream(data)
            reply.take([fault] if fault else decoder.decode(data))
        if framer.damaged:
            reply.fail(_DAMAGED)

    try:
        async with asyncio.timeout(None) as grace:
            async for chunk in response.chunks:
                reply.received(len(chunk))
                take(framer.feed(chunk))
                if reply.fault and (reply.fault.code == "overflow" or reply.fault.retryable):
                    return
                if (reply.ended or reply.fault) and grace.when() is None and not _still_refusing(reply):
                    grace.reschedule(asyncio.get_running_loop().time() + USAGE_SECONDS)
    except TimeoutError:
        return
    take(framer.finish())
    if not reply.ended and framer.stray and not reply.started:
        reply.fail(classify(f"the reply is not a stream of this protocol: {framer.stray}")._replace(retryable=False))
    elif not reply.ended:
        code = "truncated" if reply.started else "vendor_error"
        reply.fail(Fault(code, "the stream ended without its terminal signal", retryable=not reply.started))


def _still_refusing(reply: Reply) -> bool:
    return reply.fault is not None and reply.fault.code == "refused" and not reply.ended
