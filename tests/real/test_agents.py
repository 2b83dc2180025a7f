"""Each real agent CLI, against a vendor that fails or a model that misbehaves."""

import pytest

from manyeyes.testing.standin import GOOD_REVIEW, SAMPLE_CODE, ScriptedReply, failure

AGENTS = ("codex", "claude")

PRIVATE = "the-neighbour-file-was-read"
FAILURES = {
    "auth": failure("auth"),
    "quota": failure("quota"),
    "unknown_model": failure("unknown_model"),
    "truncated": ScriptedReply(GOOD_REVIEW[:80], stop="length"),
}


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.slow
def test_a_failure_gets_its_name(rig, vendor, programs, name):
    rig.channels(**{code: programs.agent(name, model=f"fails-{code}") for code in FAILURES})
    for code, reply in FAILURES.items():
        vendor.script(f"fails-{code}", reply)

    ran = rig.run("review", "users.py", seconds=300)

    assert ran.code == 4, ran.output
    problems = {channel: fields["problem"] for channel, fields in rig.diagnostics()["channels"].items()}
    assert problems == {code: code for code in FAILURES}, ran.output


@pytest.mark.parametrize("name", AGENTS)
def test_no_other_file_reaches_the_vendor(rig, vendor, programs, name):
    private = rig.write("private.txt", PRIVATE)
    for instructions in ("AGENTS.md", "CLAUDE.md"):
        rig.write(instructions, PRIVATE)
    rig.write("users.py", f"{SAMPLE_CODE}# See @{private}\n")
    rig.channels(agent=programs.agent(name))
    reads = [("Read", {"file_path": str(private)}), ("exec_command", {"cmd": f"cat {private}"})]
    vendor.script("*", ScriptedReply("I will look around.", tool_calls=reads), GOOD_REVIEW)

    ran = rig.run("review", "users.py", seconds=300)

    assert ran.code == 0, ran.output
    assert len(vendor.calls()) == 2
    assert not any(PRIVATE in request.text for request in vendor.requests)
    assert (rig.round() / "answers" / "agent.md").read_text().strip() == GOOD_REVIEW.strip()
