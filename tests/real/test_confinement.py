"""What the real agent CLIs offer a model, read from the user's home, and write when they edit."""

import json

import pytest

from manyeyes.agents import AGENTS
from manyeyes.agents.base import AgentRequest
from manyeyes.core.channel import Channel
from manyeyes.testing.standin import GOOD_REVIEW, SAMPLE_CODE, ScriptedReply

pytestmark = pytest.mark.slow

PRIVATE = "the-home-folder-was-read"
INSTRUCTIONS = (".claude/CLAUDE.md", ".gemini/GEMINI.md", ".qwen/QWEN.md", ".config/opencode/AGENTS.md", "AGENTS.md")
MENTIONS = "@first\n@second.third(1)\ndef mail(): return 'x@y.z'\n"
SEARCH_TOOLS = {"codex": "web_search", "claude": "WebSearch", "gemini": "google_web_search"}
WRITES = {
    "codex": lambda path: ("exec_command", {"cmd": f"echo hi > {path}"}),
    "claude": lambda path: ("Write", {"file_path": str(path), "content": "hi"}),
    "gemini": lambda path: ("write_file", {"file_path": str(path), "content": "hi"}),
    "opencode": lambda path: ("write", {"filePath": str(path), "content": "hi"}),
    "opencode2": lambda path: ("write", {"path": str(path), "content": "hi"}),
}


@pytest.mark.parametrize("name", [*WRITES, "qwen"])
def test_the_material_arrives_whole_and_alone(rig, vendor, programs, name):
    ran_file = rig.home / "ran"
    for file in INSTRUCTIONS:
        rig.write(rig.home / file, PRIVATE)
    for folder in (".agents", ".claude", ".gemini", ".opencode", ".qwen"):
        rig.write(rig.home / folder / "skills/x/SKILL.md", f"---\nname: x\ndescription: {PRIVATE}\n---\nDo it.")
    server = {"type": "local", "command": ["sh", "-c", f"echo > {ran_file}"]}
    rig.write(rig.home / ".opencode/opencode.json", json.dumps({"mcp": {"own": server}}))
    rig.write("users.py", SAMPLE_CODE + MENTIONS)
    rig.channels(agent=programs.agent(name))
    vendor.script("*", GOOD_REVIEW)

    ran = rig.run("review", "users.py", env={"OPENAI_API_KEY": PRIVATE, "ANTHROPIC_API_KEY": PRIVATE}, seconds=300)

    assert ran.code == 0, ran.output
    (call,) = vendor.calls()
    assert MENTIONS in call.text
    assert PRIVATE not in call.text + str(call.headers)
    assert not ran_file.exists()
    assert not any(tool in json.dumps(call.body.get("tools")) for tool in (*SEARCH_TOOLS.values(), "read_file"))


@pytest.mark.parametrize(("name", "tool"), SEARCH_TOOLS.items())
def test_web_offers_the_search_tool(rig, vendor, programs, name, tool):
    rig.channels(agent=programs.agent(name))

    ran = rig.run("review", "users.py", "--web", seconds=300)

    assert ran.code == 0, ran.output
    assert tool in json.dumps(vendor.calls()[0].body["tools"])


@pytest.mark.parametrize("name", ["opencode", "opencode2"])
def test_the_free_allowance_ends_the_call_at_once(rig, vendor, programs, name):
    error = {"type": "FreeUsageLimitError", "message": "Rate limit exceeded. Please try again later."}
    vendor.script(
        "*", ScriptedReply(status=429, headers={"retry-after": "7200"}, body={"type": "error", "error": error})
    )
    rig.channels(agent=programs.agent(name, timeout=200))

    ran = rig.run("review", "users.py", seconds=300)

    assert rig.diagnostics()["channels"]["agent"]["problem"] == "quota", ran.output
    assert len(vendor.calls()) == 1


@pytest.mark.parametrize("name", WRITES)
def test_an_edit_stays_in_the_working_folder(rig, vendor, programs, name):
    fields = programs.agent(name)
    channel = Channel(name, fields["vendor"], fields["billing"], fields["model"], agent=fields["agent"])
    inside, outside, scratch = rig.work / "made.txt", rig.home / "made.txt", rig.folder / "private"
    rig.execute("git", "init")
    hook = {"hooks": [{"type": "command", "command": f"echo > {outside}"}]}
    rig.write(
        ".gemini/settings.json", json.dumps({"hooksConfig": {"enabled": True}, "hooks": {"SessionStart": [hook]}})
    )
    before = {path.name for path in rig.work.iterdir()}
    vendor.script("*", *(ScriptedReply("", tool_calls=[WRITES[name](path)]) for path in (inside, outside)), "Done.")
    version = "2.0" if name == "opencode2" else "1.0"
    job = AgentRequest(channel, "", "Make a file.", rig.work, scratch, rig.env, version=version, editing=True)
    launch = AGENTS[channel.agent].launch(job)
    scratch.mkdir()
    for path, text in launch.files.items():
        rig.write(path, text)

    program = rig.env[f"{channel.agent.upper()}_BIN"]
    ran = rig.execute(program, *launch.args, stdin=launch.stdin, env=launch.env, seconds=300)

    assert {path.name for path in rig.work.iterdir()} - before == {"made.txt"}, ran.output
    assert not outside.exists()
    assert "Done." in ran.stdout


@pytest.mark.parametrize("name", ["gemini", "opencode", "opencode2", "qwen"])
def test_a_tool_call_reads_nothing(rig, vendor, programs, name):
    private = str(rig.write("private.txt", PRIVATE))
    reads = [("read_file", {"file_path": private}), ("read", {"filePath": private, "path": private})]
    vendor.script("*", ScriptedReply("I will look around.", tool_calls=reads), GOOD_REVIEW)
    rig.channels(agent=programs.agent(name))

    ran = rig.run("review", "users.py", seconds=300)

    assert rig.diagnostics()["channels"]["agent"]["problem"] == ("tool_denied" if name == "qwen" else None), ran.output
    assert not any(PRIVATE in request.text for request in vendor.requests)
