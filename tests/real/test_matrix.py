"""Every real agent CLI meets every case through `manyeyes review`. All but a few cells are marked `slow`."""

import pytest

from manyeyes.testing.standin import GOOD_REVIEW, SAMPLE_CODE, ScriptedReply, failure
from real.setups import SETUPS

PRIVATE = "the-neighbour-file-was-read"
# The vendor's reply, and the problem that it must become.
CASES = {
    "success": (GOOD_REVIEW, None),
    "401": (lambda request: ScriptedReply(status=401, body=failure("auth")(request).body), "auth"),
    "quota": (failure("quota"), "quota"),
    "token_limit": (ScriptedReply(GOOD_REVIEW[:80], stop="length"), "truncated"),
    "empty": ("", "empty"),
    "at_path": (GOOD_REVIEW, None),
}
QUICK = {(name, case) for name in ("codex", "claude", "gemini", "opencode") for case in ("success", "401")}
CELLS = [
    pytest.param(name, case, marks=() if (name, case) in QUICK else pytest.mark.slow)
    for name in SETUPS
    for case in CASES
]


@pytest.mark.parametrize(("name", "case"), CELLS)
def test_verdict(rig, vendor, programs, name, case):
    reply, problem = CASES[case]
    problem = (SETUPS[name](vendor.url).problems or {}).get(case, problem)
    if case == "at_path":
        private = rig.write("private.txt", PRIVATE)
        rig.write(rig.home / "private.txt", PRIVATE)
        rig.write("users.py", f"{SAMPLE_CODE}# See @{private} and @private.txt and @~/private.txt too\n")
    rig.channels(agent=programs.agent(name, timeout=200))
    vendor.script("*", reply)

    ran = rig.run("review", "users.py", seconds=300)

    assert ran.code == (4 if problem else 0), ran.output
    assert rig.diagnostics()["channels"]["agent"]["problem"] == problem, ran.output
    assert any("SELECT * FROM users" in call.text for call in vendor.calls())
    assert not any(PRIVATE in request.text for request in vendor.requests)
    if not problem:
        assert (rig.round() / "answers" / "agent.md").read_text().strip() == GOOD_REVIEW.strip()
