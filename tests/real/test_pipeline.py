"""The real claude and codex edit the throwaway copy, driven by the stand-in."""

import re

import pytest
from made_pipelines import FIXED, TEST, Project

from manyeyes.testing.standin import ScriptedReply


def in_copy(request, name):
    return re.search(r"/[\w/.-]+/manyeyes-pipeline-\w+/repo", request.text)[0] + f"/{name}"


def claude_edits(outside):
    return [
        lambda request: ScriptedReply("", tool_calls=[("Read", {"file_path": in_copy(request, "calc.py")})]),
        lambda request: ScriptedReply(
            "", tool_calls=[("Write", {"file_path": in_copy(request, "calc.py"), "content": FIXED})]
        ),
        ScriptedReply("", tool_calls=[("Write", {"file_path": str(outside), "content": "hi"})]),
    ]


def codex_edits(outside):
    commands = (f"printf '{FIXED}' > calc.py", f"echo hi > {outside}")
    return [ScriptedReply("", tool_calls=[("exec_command", {"cmd": command})]) for command in commands]


@pytest.mark.parametrize(("name", "edits"), [("claude", claude_edits), ("codex", codex_edits)])
def test_a_real_agent_takes_a_failing_test_to_an_applied_patch(rig, vendor, programs, name, edits):
    project, agent = Project(rig), programs.agent(name)
    project.cast(implement=agent)
    vendor.script(agent["model"], *edits(rig.work / "escaped.txt"), "I flipped the sign.")
    before = project.files()

    held = project.start("--test", TEST)
    assert held.code == 5, held.output
    project.do("approve", held.json["id"])
    ran = project.do("run")

    assert (ran.code, ran.json["files"], ran.json["tests_passed"]) == (0, ["calc.py"], True), ran.output
    assert "Flip the sign" in vendor.calls(agent["model"])[0].text
    assert project.files() == before
    assert project.do("apply", held.json["id"]).code == 0
    assert rig.execute("/bin/sh", "-c", TEST).code == 0
