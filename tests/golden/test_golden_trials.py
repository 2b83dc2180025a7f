"""The trial commands' exit codes and JSON are those of the release, and a store that it wrote is read whole."""

import pytest
from golden.workflows import Transcript, restore_files, run_hook

STORE = ".manyeyes/trials"
FILES = ("f1.txt", "f2.txt", "f3.txt")
VARYING = ("reasons", "next", "why", "hint", "notes", "trigger", "file", "files")

# It mends the file that the task names, if it has the skill `careful`.
AGENT = """\
echo >> "{log}"
read -r _ FILE
if [ -f .claude/skills/careful/SKILL.md ]; then echo mended > "$FILE"; fi
"""


@pytest.fixture
def repository(rig):
    """Its one commit always has the same id, which the stored tasks name."""
    for role in ("AUTHOR", "COMMITTER"):
        rig.env[f"GIT_{role}_NAME"] = "tester"
        rig.env[f"GIT_{role}_EMAIL"] = "tester@example.com"
        rig.env[f"GIT_{role}_DATE"] = "2024-01-01T00:00:00Z"
    (rig.work / "users.py").unlink()
    for name in FILES:
        rig.write(name, "broken\n")
    for words in (["init", "--initial-branch=main"], ["add", "-A"], ["commit", "-m", "Start"]):
        assert rig.execute("git", *words).code == 0

    agent = rig.shell_program("agent", AGENT.format(log=rig.folder / "rollouts.log"))
    rig.channels(agent={"command": [str(agent)], "vendor": "scripted", "billing": "free"})
    return rig


@pytest.fixture
def stored(repository):
    """Three tasks; the live skill `old`, with an approved plan to prune it; the buried `useless`; and two candidates.

    `careful` has earned KEEP. The screen of `tidy` was killed after one of its two rollouts.
    """
    restore_files("trials", repository)
    return repository


def harvest_words(name):
    return ("trial", "harvest", "--prompt", f"Mend {name}", "--check", f'[ "$(cat {name})" = mended ]')


def rollouts_run(rig):
    return (rig.folder / "rollouts.log").read_text().count("\n")


def test_a_new_store(repository):
    transcript = Transcript(repository)

    transcript.run("init", "trial", "init")
    repository.write("f1.txt", "mended\n")
    transcript.run("harvest", *harvest_words("f1.txt"))
    assert repository.run("trial", "lesson", "It did not read the file", "--task", "1").code == 0
    transcript.run("preflight with too few tasks", "trial", "preflight")
    transcript.run("clean", "trial", "clean")

    transcript.assert_as_released("trials/new", VARYING)


def test_the_stored_trials_are_read_whole(stored):
    transcript = Transcript(stored)

    transcript.run("status", "trial", "status")
    transcript.run("score", "trial", "score", "--candidate", "careful")
    transcript.run("lint", "trial", "lint", "--candidate", "careful")
    transcript.run("usage", "trial", "usage")
    transcript.run("advise scope", "trial", "advise", "scope", "--candidate", "careful")
    transcript.run("advise themes", "trial", "advise", "themes")
    transcript.run("advise layer", "trial", "advise", "layer", "Mending", "--tasks", "1")
    transcript.run("advise order", "trial", "advise", "order")
    transcript.run("advise remind", "trial", "advise", "remind")

    transcript.assert_as_released("trials/read", VARYING)


def test_stored_verdicts_and_graves_still_move_items(stored):
    transcript = Transcript(stored)

    transcript.run("promote without a verdict", "trial", "promote", "tidy")
    transcript.run("promote", "trial", "promote", "careful")
    transcript.run("restore", "trial", "restore", "useless")
    transcript.run("bury", "trial", "bury", "tidy", "--reason", "Not needed")

    assert not (stored.folder / "rollouts.log").exists()
    transcript.assert_as_released("trials/moves", VARYING)


def test_a_stored_sweep_goes_on_where_it_was_killed(stored):
    transcript = Transcript(stored)

    transcript.run("score", "trial", "score", "--candidate", "tidy")
    transcript.run("the same sweep", "trial", "sweep", "--candidate", "tidy", "--phase", "screen", "--tasks", "1")
    assert rollouts_run(stored) == 1
    transcript.run("evolve", "trial", "evolve", "--candidate", "careful")
    assert rollouts_run(stored) == 1

    transcript.assert_as_released("trials/sweep", VARYING)


def test_the_stored_prune_plan_runs_on_its_approval(stored):
    transcript = Transcript(stored)

    transcript.run("status", "trial", "prune", "status")
    transcript.run("run", "trial", "prune", "run")
    transcript.run("plan", "trial", "prune", "plan", "--all")
    transcript.run("approve", "trial", "prune", "approve")
    transcript.run("cancel", "trial", "prune", "cancel")

    transcript.assert_as_released("trials/prune", VARYING)


def test_the_reminder_hook_of_the_release_still_runs(stored):
    stored.write("f1.txt", "mended\n")

    ran = run_hook(stored, ".claude/settings.local.json", "SessionEnd", {})

    assert ran.code == 1
    assert "/harvest" in ran.stderr
