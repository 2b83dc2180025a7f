"""agy, as its documentation describes it."""

import asyncio
import json

import pytest
from decoding import fake_agent, lines, verdict_on

from manyeyes.agents import agy
from manyeyes.channels.keys import Keys
from manyeyes.channels.machine import Machine
from manyeyes.channels.registry import load_registry
from manyeyes.channels.settings import Settings
from manyeyes.core.problems import StopError
from manyeyes.engine.runtime import Runtime
from manyeyes.health.agy import agy_checks, fix_agy
from manyeyes.testing.standin import GOOD_REVIEW

USAGE = "-p /usage --output-format json"


def result(status="SUCCESS", response=GOOD_REVIEW, **more):
    return lines({"event": "result", "result": {"status": status, "response": response, **more}})


def context_of(rig, **fields):
    settings = Settings(rig.home / "settings.yaml")
    registry = load_registry(rig.channels(agy={"agent": "agy", **fields}), settings)
    return Runtime(None, settings, registry, Machine(rig.env, Keys(rig.env)))


@pytest.mark.parametrize(
    ("stdout", "stderr", "code"),
    [
        (result(), "", None),
        (result("ERROR", error="the stream was reset"), "", None),
        (result(response=""), "headless mode cannot prompt for, so it was auto-denied", "tool_denied"),
        (result(response="I will look.", denied_actions=["command"]), "", "tool_denied"),
        (result(denied_actions=["command"]), "", None),
        (result(response=GOOD_REVIEW[:80]), "", "truncated"),
        (result("ERROR", "", error="Individual quota reached"), "", "quota"),
        (result("ERROR", ""), 'AGY_ERROR: {"status": "RESOURCE_EXHAUSTED"}', "quota"),
        ("", 'AGY_ERROR: {"code": 402}', "quota"),
        ("", "Error: invalid model selection", "unknown_model"),
        ("", "Error: authentication required", "not_logged_in"),
        ("", "the secret keyring is locked", "not_logged_in"),
        ("", "flag provided but not defined: -settings", "cli_changed"),
    ],
)
def test_verdict(stdout, stderr, code):
    fault = verdict_on("agy", stdout, stderr, 0 if stdout else 3).fault
    assert (fault and fault.code) == code
    assert code != "unknown_model" or "`agy models`" in fault.fix


def test_a_current_version_is_confined_by_its_arguments_and_the_plan_warns(rig):
    call = fake_agent(rig, "agy", result(), "1.5.12")
    rig.channels(agy={"agent": "agy", "model": "gemini-pro-low", "effort": "high"})

    ran = rig.run("review", "users.py", env={"GEMINI_API_KEY": "not-for-a-subscription"})

    assert ran.code == 0, ran.output
    assert "unverified" in ran.output
    assert "AI credits" in ran.output
    assert "command(*)" in call().args[call().args.index("--settings") + 1]
    assert "--effort" not in call().args
    assert "GEMINI_API_KEY" not in call().env
    assert "SELECT * FROM users" in json.loads(call().stdin)["message"]["content"]


def test_an_old_version_runs_only_while_its_settings_confine_it(rig):
    call = fake_agent(rig, "agy", result(), "1.2.5")
    before = json.dumps({"theme": "dark", "permissions": {"allow": ["command(ls)"], "deny": ["mcp(*)"]}})
    path, runtime = rig.write(rig.home / agy.SETTINGS_FILE, before), context_of(rig)

    assert "doctor --fix agy" in rig.run("review", "users.py").output
    assert call() is None

    fix_agy(runtime)
    assert "nothing was changed" in fix_agy(runtime)
    after = json.loads(path.read_text())
    assert (after["theme"], after["permissions"]["allow"]) == ("dark", ["command(ls)"])
    assert sorted(after["permissions"]["deny"]) == sorted(agy.DENIED)
    assert [backup.read_text() for backup in path.parent.glob("*.bak")] == [before]
    assert rig.run("review", "users.py").code == 0
    assert "--settings" not in call().args

    path.write_text(before)
    assert rig.run("review", "users.py").code != 0


@pytest.mark.parametrize("text", ["{broken", "[]", '{"permissions": 1}', '{"permissions": {"deny": "all"}}'])
def test_the_fix_leaves_settings_that_it_cannot_read(rig, text):
    fake_agent(rig, "agy", "", "1.2.5")
    path = rig.write(rig.home / agy.SETTINGS_FILE, text)
    with pytest.raises(StopError, match="not JSON of the shape"):
        fix_agy(context_of(rig))
    assert path.read_text() == text


def test_the_free_checks_find_a_missing_model_and_a_used_limit(rig):
    group = {"name": "Gemini", "buckets": [{"window": "weekly", "remaining_fraction": 0, "reset_time": "Monday"}]}
    usage = json.dumps({"command": {"data": {"groups": [group]}}})
    call = fake_agent(rig, "agy", "", "1.5.12", {"models": "flash\tFlash", USAGE: usage})

    rows, problems = asyncio.run(agy_checks(context_of(rig, model="ultra")))

    assert rows == [("agy models", "1 model offered"), ("agy usage", "Gemini, weekly: 0% left, resets Monday")]
    assert [problem.code for problem in problems] == ["unknown_model", "quota"]
    assert call() is None


def test_a_version_that_would_bill_the_usage_question_is_not_asked(rig):
    call = fake_agent(rig, "agy", "", "1.1.10", {"models": "flash"})
    rows, _ = asyncio.run(agy_checks(context_of(rig)))
    assert "not asked" in rows[-1][1]
    assert call() is None
