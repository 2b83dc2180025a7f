"""`manyeyes.api` and the MCP server's tools."""

import asyncio
import sys

from golden.recorded import assert_as_released, assert_holds, load
from golden.sample_round import seat_the_panel
from mcp import Client, StdioServerParameters

PROGRAM = """
import asyncio, json, sys
from manyeyes import api

def assert_plain(value):
    assert type(value) in (dict, list, str, int, float, bool, type(None)), type(value)
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            assert_plain(item)

def seen(round_):
    assert isinstance(round_, api.Round)
    fields = {name: getattr(round_, name) for name in ("result", "exit_code", "verdict", "findings", "report")}
    assert_plain(fields)
    return fields

channels, lines = sys.argv[1], []
every_keyword = dict(
    text="A plan.", name="plan", uncommitted=False, staged=False, base=None, commit=None, pr=None, exclude=["*.lock"],
    question="Why?", system="design", challenge=True, check_links=True, fail_on="high", dry_run=True, out="elsewhere",
    panel="standard", only=["alpha", "beta"], skip=["spent"], route=None, models=["beta=other"], no_fallback=True,
    no_training=True, local_only=False, web=False, channels=channels, max_cost=1, timeout=60, quorum=2, min_reviews=1,
    pii="refuse", mask_secrets=True, mask=["Northwind"], progress=lines.append,
)
rounds = {
    "review": api.review("shop.py", channels=channels),
    "review_async": asyncio.run(api.review_async(**every_keyword)),
    "ask": api.ask("Is this safe?", "shop.py", channels=channels, only=["beta"]),
    "ask_async": asyncio.run(api.ask_async(question="Is this safe?", channels=channels, only=["beta"])),
    "failure": api.review("missing.py", channels=channels),
}
assert lines and all(isinstance(line, str) for line in lines)
try:
    api.review("shop.py", no_such_keyword=True)
except TypeError:
    print(json.dumps({name: seen(round_) for name, round_ in rounds.items()}))
"""


def test_a_program_written_for_the_released_api_still_runs(rig):
    seat_the_panel(rig)
    ran = rig.execute(sys.executable, "-c", PROGRAM, str(rig.registry))
    assert (ran.code, ran.stderr) == (0, "")
    result = load("review")["json"]
    asked = {"exit_code": 0, "result": {"kind": "ask", "prose": [{"channel": "beta", "text": "<text>"}]}}
    released = {
        "review": {"exit_code": 0, "verdict": "findings", "result": result, "findings": result["findings"]},
        "review_async": {"exit_code": 0, "result": {"state": "dry_run"}},
        "ask": asked,
        "ask_async": asked,
        "failure": {"exit_code": 2, "verdict": "inconclusive", "result": {"problems": [{"code": "bad_input"}]}},
    }
    assert_holds(ran.json, released)
    assert "The name goes into the SQL text" in ran.json["review"]["report"]


def test_the_mcp_tools_take_their_released_arguments(rig):
    async def list_tools():
        program, *args = rig.argv("mcp")
        async with Client(StdioServerParameters(command=program, args=args, env=rig.env, cwd=rig.work)) as client:
            return (await client.list_tools()).tools

    tools = {}
    for tool in asyncio.run(list_tools()):
        arguments = {name: kinds_of(schema) for name, schema in tool.input_schema["properties"].items()}
        tools[tool.name] = {"arguments": arguments, "required": tool.input_schema.get("required", [])}
    assert_as_released("mcp_tools", tools)


def kinds_of(schema):
    return " or ".join(option["type"] for option in schema.get("anyOf", [schema]))
