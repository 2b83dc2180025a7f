"""The pipeline's exit codes and JSON are those of the release, and its stored queue and installed hooks still work."""

import json

import pytest
from golden.recorded import assert_as_released
from golden.workflows import Transcript, restore_files, run_hook
from made_pipelines import END, FIXED, ROLES, TASK, Project

from manyeyes.testing.standin import failure

CAST = [f"--role={role}={role}" for role in ROLES]
TEST = ("--test", "git grep -q 'a + b' calc.py")
PAID = {"billing": "paid", "price": {"input": 0, "output": 10}, "max_tokens": 4000}
HOOKS, HOOKS_WITH_HOME = ".claude/settings.local.json", ".claude/with-manyeyes-home.json"
VARYING = ("created_at", "why")


@pytest.fixture
def project(rig):
    project = Project(rig)
    project.cast(implement=rig.api("implement", **PAID))
    return project


def test_a_task_from_start_to_apply(project):
    transcript = Transcript(project.rig)
    start = ("pipeline", "start", TASK, *CAST, *TEST)

    transcript.run("dry run", *start, "--dry-run")
    task = transcript.run("start", *start)["id"]
    transcript.aliases[task] = "<ID>"
    transcript.run("apply too early", "pipeline", "apply", task)
    transcript.run("approve", "pipeline", "approve", task)
    transcript.run("run", "pipeline", "run")
    transcript.run("apply", "pipeline", "apply", task)
    transcript.run("show", "pipeline", "show", task)

    assert (project.rig.work / "calc.py").read_text() == FIXED
    transcript.assert_as_released("pipeline/start", VARYING)


def test_a_task_that_fails_and_is_then_rejected(project):
    transcript = Transcript(project.rig)
    direct = ("--mode", "aggressive_automatic", "--no-planning", "--no-review")
    project.vendor.script("oversee", failure("auth"), "VERDICT: REJECT" + END)

    task = transcript.run("start", "pipeline", "start", TASK, *CAST, *direct)["id"]
    transcript.aliases[task] = "<ID>"
    transcript.run("retry", "pipeline", "retry", task)

    transcript.assert_as_released("pipeline/retry", VARYING)


def test_the_queue(project):
    transcript = Transcript(project.rig)
    project.settings(duplicate_seconds=3600)
    enqueue = ("pipeline", "enqueue", "critique", "Is add() right?", "--model", "review")

    task = transcript.run("enqueue", *enqueue)["id"]
    transcript.aliases[task] = "<ID>"
    transcript.run("duplicate", *enqueue)
    transcript.run("stop", "pipeline", "stop")
    transcript.run("run while stopped", "pipeline", "run")
    transcript.run("resume", "pipeline", "resume")
    transcript.run("reject", "pipeline", "reject", task, "--reason", "Not now")
    transcript.run("unknown task", "pipeline", "show", "00000000")

    transcript.assert_as_released("pipeline/queue", VARYING)


def test_the_stored_queue_goes_on(project):
    """The release left one task waiting, one approved, and one done but not applied."""
    restore_files("pipeline", project.rig)
    project.git("remote", "add", "origin", "https://example.com/acme/calc.git")
    transcript = Transcript(project.rig)

    status = transcript.run("status", "pipeline", "status")
    transcript.run("run the approved task", "pipeline", "run")
    assert project.called() == ["implement", "oversee"]

    # Each of these is refused if the task's hash is not the stored one.
    transcript.run("approve the waiting task", "pipeline", "approve", status["pending"][0]["id"])
    transcript.run("apply the done task", "pipeline", "apply", status["ended"][0]["id"])
    assert (project.rig.work / "calc.py").read_text() == FIXED

    transcript.assert_as_released("pipeline/stored", VARYING)


def test_the_hooks_of_the_release_still_run(project):
    rig = project.rig
    restore_files("pipeline", rig)
    pytest_run = {"tool_name": "Bash", "tool_input": {"command": "pytest"}}

    snapshot = run_hook(rig, HOOKS, "SessionStart", {})
    harmless = run_hook(rig, HOOKS, "PreToolUse", pytest_run)
    dangerous = run_hook(rig, HOOKS, "PreToolUse", {"tool_name": "Bash", "tool_input": {"command": "git push -f"}})
    failed = run_hook(rig, HOOKS, "PostToolUseFailure", pytest_run | {"error": "Exit code 1\n1 failed"})
    piped = run_hook(rig, HOOKS_WITH_HOME, "PostToolUse", pytest_run | {"tool_response": {"stdout": "2 failed"}})

    assert [ran.code for ran in (snapshot, harmless, dangerous, failed, piped)] == [0, 0, 2, 0, 0]
    assert harmless.output == ""
    assert "git_force_push" in dangerous.stderr
    assert project.sql("SELECT state FROM tasks WHERE type = 'code_review'") == [("pending",)]
    assert (rig.folder / "other-home/pipeline/queue.sqlite").is_file()
    replies = {"SessionStart": snapshot.json, "PostToolUseFailure": failed.json, "PostToolUse": piped.json}
    assert_as_released("pipeline/hook_replies", replies, varying=("additionalContext", "systemMessage"))


def test_the_hooks_of_the_release_are_uninstalled_and_installed_again(project):
    restore_files("pipeline", project.rig)
    settings = project.rig.work / HOOKS
    transcript = Transcript(project.rig)

    transcript.run("uninstall", "pipeline", "hooks", "uninstall")
    assert json.loads(settings.read_text()) == {"model": "mine"}
    transcript.run("install", "pipeline", "hooks", "install")

    transcript.assert_as_released("pipeline/hooks", VARYING)
