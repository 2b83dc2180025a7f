"""The vendors' own clients can read the stand-in, so a test against it says something about the real protocols."""

import json
from typing import NamedTuple

import pytest

from manyeyes.testing.standin import GOOD_REVIEW, ScriptedReply, failure

HELLO = [{"role": "user", "content": "Hello"}]


class Read(NamedTuple):
    text: str
    end: str
    usage: tuple
    calls: list


def openai_client(vendor):
    import openai

    return openai.OpenAI(base_url=f"{vendor.url}/v1", api_key="k", max_retries=0)


def chat(vendor, stream):
    completions = openai_client(vendor).chat.completions
    if stream:
        with completions.stream(model="m", messages=HELLO) as events:
            answer = events.until_done().current_completion_snapshot
    else:
        answer = completions.create(model="m", messages=HELLO)
    choice, usage = answer.choices[0], answer.usage
    calls = [(call.function.name, json.loads(call.function.arguments)) for call in choice.message.tool_calls or []]
    return Read(choice.message.content, choice.finish_reason, (usage.prompt_tokens, usage.completion_tokens), calls)


def responses(vendor, stream):
    client = openai_client(vendor)
    if stream:
        with client.responses.stream(model="m", input="Hello") as events:
            events = list(events)
        answer = events[-1].response
        text = [event.snapshot for event in events if event.type == "response.output_text.delta"][-1]
    else:
        answer = client.responses.create(model="m", input="Hello")
        text = answer.output_text
    calls = [(item.name, json.loads(item.arguments)) for item in answer.output if item.type == "function_call"]
    end = answer.incomplete_details.reason if answer.incomplete_details else answer.status
    return Read(text, end, (answer.usage.input_tokens, answer.usage.output_tokens), calls)


def messages(vendor, stream):
    import anthropic

    client = anthropic.Anthropic(base_url=vendor.url, api_key="k", max_retries=0)
    if stream:
        with client.messages.stream(model="m", max_tokens=9, messages=HELLO) as events:
            answer = events.get_final_message()
    else:
        answer = client.messages.create(model="m", max_tokens=9, messages=HELLO)
    text = "".join(block.text for block in answer.content if block.type == "text")
    calls = [(block.name, block.input) for block in answer.content if block.type == "tool_use"]
    return Read(text, answer.stop_reason, (answer.usage.input_tokens, answer.usage.output_tokens), calls)


def gemini(vendor, stream):
    from google import genai

    with genai.Client(api_key="k", http_options={"base_url": vendor.url, "retry_options": {"attempts": 1}}) as client:
        if stream:
            chunks = list(client.models.generate_content_stream(model="m", contents="Hello"))
        else:
            chunks = [client.models.generate_content(model="m", contents="Hello")]
    last, usage = chunks[-1], chunks[-1].usage_metadata
    text = "".join(chunk.text or "" for chunk in chunks)
    calls = [(call.name, call.args) for call in last.function_calls or []]
    return Read(text, last.candidates[0].finish_reason, (usage.prompt_token_count, usage.candidates_token_count), calls)


ENDS = {
    chat: {"normal": "stop", "length": "length", "filter": "content_filter"},
    responses: {"normal": "completed", "length": "max_output_tokens", "filter": "content_filter"},
    messages: {"normal": "end_turn", "length": "max_tokens", "filter": "refusal"},
    gemini: {"normal": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"},
}


@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
@pytest.mark.parametrize("client", ENDS)
class TestEveryClient:
    @pytest.mark.parametrize("stop", ["normal", "length", "filter"])
    def test_reads_text_ending_and_usage(self, vendor, client, stream, stop):
        vendor.script("m", ScriptedReply(stop=stop, reasoning="Let me think.", usage=(12, 34)))
        assert client(vendor, stream) == Read(GOOD_REVIEW, ENDS[client][stop], (12, 34), [])
        assert ["Hello" in call.text for call in vendor.calls("m")] == [True]

    def test_reads_tool_calls(self, vendor, client, stream):
        calls = [("read", {"path": "a.py"}), ("list", {})]
        vendor.script("m", ScriptedReply("Looking.", tool_calls=calls))
        assert client(vendor, stream).calls == calls


@pytest.mark.parametrize("client", ENDS)
def test_a_failure_is_raised_with_its_message(vendor, client):
    vendor.script("m", failure("quota"))
    with pytest.raises(Exception, match=r"exceeded your current quota|credit balance"):
        client(vendor, True)


@pytest.mark.parametrize("client", [chat, messages, gemini])
def test_an_error_inside_the_stream_is_raised(vendor, client):
    vendor.script("m", ScriptedReply(stream_error={"code": 503, "type": "overloaded_error", "message": "Overloaded"}))
    with pytest.raises(Exception, match="Overloaded"):
        client(vendor, True)
