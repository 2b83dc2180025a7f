"""The skill and the MCP server inside the real agent CLIs."""

import json

import pytest

from manyeyes.testing.standin import ScriptedReply

REQUEST = "Get a second opinion on this."
PLAIN_RUN = {
    "claude": ["-p", REQUEST],
    "codex": ["exec", "--skip-git-repo-check", REQUEST],
    "gemini": ["--skip-trust", "-m", "gemini-stand-in", "-p", REQUEST],
}


def test_claude_runs_a_round_through_mcp(rig, vendor, programs):
    agent = programs.agent("claude")
    rig.channels(reviewer=rig.api("reviewer"))
    program, *args = rig.argv("mcp")
    config = json.dumps({"mcpServers": {"manyeyes": {"command": program, "args": args}}})
    vendor.script(
        agent["model"], ScriptedReply("", tool_calls=[("mcp__manyeyes__review", {"paths": ["users.py"]})]), "Done."
    )
    flags = ["--model", agent["model"], "--mcp-config", config, "--allowedTools", "mcp__manyeyes__review"]
    ran = rig.execute(
        rig.env["CLAUDE_BIN"], *flags, "-p", REQUEST, env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    )
    assert ran.code == 0, ran.output
    assert len(vendor.calls("reviewer")) == 1 and "1 of 1 reviews count" in vendor.calls(agent["model"])[-1].text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
def test_the_agent_finds_the_skill(rig, vendor, programs, name):
    agent = programs.agent(name)
    login = {"security": {"auth": {"selectedType": "gemini-api-key"}}}
    rig.write(rig.home / ".gemini/settings.json", json.dumps(login))
    rig.run("skill", "install", name)
    args = PLAIN_RUN.get(name) or ["run", "-m", agent["model"], REQUEST]
    ran = rig.execute(rig.env[f"{name.upper()}_BIN"], *args, env={"GEMINI_API_KEY": "stand-in"}, seconds=200)
    sign = "manyeyes/SKILL.md" if name == "codex" else "as one merged list of findings"
    assert any(sign in call.text for call in vendor.calls()), ran.output
