"""The stand-in's script, and the ways in which it can misbehave."""

import http.client
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from manyeyes.protocols import PROTOCOLS
from manyeyes.protocols.errors import from_response
from manyeyes.testing.standin import ScriptedReply, StandIn, failure

PATHS = {
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
    "anthropic": "/v1/messages?beta=true",
    "gemini": "/v1beta/models/m:streamGenerateContent?alt=sse",
    "ollama": "/api/chat",
}


def call(vendor, path="/api/chat", method="POST", headers=(), **body):
    with closing(http.client.HTTPConnection("127.0.0.1", vendor.port, timeout=60)) as connection:
        connection.request(method, path, json.dumps({"model": "m", "stream": True, **body}), dict(headers))
        return connection.getresponse()


def said(vendor, model):
    return json.load(call(vendor, model=model, stream=False))["message"]["content"]


def test_replies_play_in_order_and_the_last_repeats(vendor):
    vendor.script("a", "one", ScriptedReply("two"))
    vendor.script("*", lambda request: request.model.upper())
    assert [said(vendor, model) for model in "abaa"] == ["one", "B", "two", "two"]
    assert (len(vendor.calls("a")), len(vendor.calls())) == (3, 4)


def test_other_endpoints_are_not_model_calls(vendor):
    vendor.route("GET", "/v1/models", ScriptedReply(body={"data": []}))
    assert json.load(call(vendor, "/v1/models?limit=1", "GET")) == {"data": []}
    assert call(vendor, "/v1/responses", "GET", {"Upgrade": "websocket"}).status == 426
    assert call(vendor, "/elsewhere").status == 404
    assert (len(vendor.requests), vendor.calls()) == (3, [])


def test_two_hundred_calls_can_be_open_at_once(vendor):
    release = threading.Event()

    def reply(request):
        if len(vendor.calls()) == 200:
            release.set()
        return ScriptedReply("together", hold=release)

    vendor.script("m", reply)
    with ThreadPoolExecutor(200) as pool:
        assert set(pool.map(said, [vendor] * 200, "m" * 200)) == {"together"}


def test_a_cut_is_a_dropped_connection_and_none_is_a_clean_end(vendor):
    vendor.script("m", ScriptedReply(stop="cut"), ScriptedReply(stop="none"))
    with pytest.raises(http.client.IncompleteRead):
        call(vendor).read()
    assert {json.loads(line)["done"] for line in call(vendor)} == {False}


@pytest.mark.parametrize("reply", [ScriptedReply("more", hang=True), ScriptedReply("more", endless=True)])
def test_a_stream_without_end_stops_with_the_stand_in(reply):
    with StandIn() as vendor:
        vendor.script("m", reply)
        response = call(vendor)
        assert all(response.readline() for _ in range(3))
    with pytest.raises(http.client.IncompleteRead):
        response.read()


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("kind", ["auth", "quota", "rate_limited", "unknown_model", "server"])
def test_the_product_knows_each_failure(vendor, protocol, kind):
    vendor.script("m", failure(kind))
    response = call(vendor, PATHS[protocol])
    fault = from_response(response.status, dict(response.headers), response.read().decode())
    assert fault.code == {"server": "vendor_error"}.get(kind, kind)
