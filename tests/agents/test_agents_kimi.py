"""kimi's output, and how the prompt reaches it."""

import re

import pytest
from decoding import fake_agent, lines, verdict_on

from manyeyes.testing.standin import GOOD_REVIEW

ANSWER = {"role": "assistant", "content": GOOD_REVIEW}
LOOKS = {"role": "assistant", "content": "Looking.", "tool_calls": [{"function": {"name": "Read"}}]}
STEPS = "loop.max_steps_exceeded: too many"


def retry(name, status=None):
    return {"role": "meta", "type": "turn.step.retrying", "error_name": name, "status_code": status}


@pytest.mark.parametrize(
    ("events", "error", "code"),
    [
        ([retry("APIStatusError", 500), LOOKS, ANSWER, {"role": "meta", "content": "To resume"}], "", None),
        ([ANSWER], "internal: the session could not be saved", None),
        ([{"role": "assistant", "content": GOOD_REVIEW[:80]}], "", "truncated"),
        ([retry("APIStatusError", 500), LOOKS], STEPS, "max_turns"),
        ([retry("APIStatusError", 429)], STEPS, "rate_limited"),
        ([retry("APIEmptyResponseError")], STEPS, "empty"),
        ([retry("APIConnectionError")], STEPS, "network"),
        ([retry("APIStatusError", 401)], "", "auth"),
        ([], "provider.auth_error: 401 no", "auth"),
        ([], "provider.api_error: 402 your membership has run out", "quota"),
        ([], 'Model "x" is not configured in config.toml.', "unknown_model"),
        ([], "No model configured.", "not_logged_in"),
    ],
)
def test_verdict(events, error, code):
    fault = verdict_on(
        "kimi", lines(*events), error and f"error: failed to run prompt: {error}", int(bool(error))
    ).fault
    assert (fault and fault.code) == code


def test_the_document_survives_the_template_and_stays_off_the_command_line(rig):
    call = fake_agent(rig, "kimi", lines(ANSWER))
    script = "echo ${agents_md} $${cwd} ${role_additional}"
    rig.write("run.sh", script + "\n")
    rig.channels(k={"agent": "kimi"})

    assert rig.run("review", "run.sh").code == 0
    variables = {"agents_md": "PRIVATE", "cwd": "/somewhere", "role_additional": ""}
    assert script in re.sub(r"\$\{(\w+)\}", lambda found: variables[found[1]], call().files[0])
    assert "agents_md" not in " ".join(call().args)
