"""The installed hooks under the real claude program. The force push goes to a scratch repository of the test's own."""

import time

import pytest

from manyeyes.state.queue import open_queue
from manyeyes.testing.standin import ScriptedReply

pytestmark = pytest.mark.slow

TOKEN = "ghp_" + "k7Qm2Xv9Lp4Zr8Tn" + "1Bw6Yc3Hd5Jf0Gs2AeUi"


def git(rig, *args):
    ran = rig.execute("git", "-c", "user.name=A", "-c", "user.email=a@example.com", *args)
    assert ran.code == 0, ran.output
    return ran.stdout


def set_up(rig, programs):
    git(rig, "init", "-b", "main")
    git(rig, "init", "--bare", str(rig.folder / "remote.git"))
    git(rig, "remote", "add", "origin", str(rig.folder / "remote.git"))
    git(rig, "commit", "--allow-empty", "-m", "Teach the parrot to count")
    programs.agent("claude")
    rig.env |= {"SHELL": str(rig.bin / "bash"), "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    assert rig.run("pipeline", "hooks", "install").code == 0


def claude(rig, *commands, last="Done.", as_child=False, permissions=("--allowedTools", "Bash")):
    rig.vendor.script("*", *(ScriptedReply("", tool_calls=[("Bash", {"command": each})]) for each in commands), last)
    start = ("env",) if as_child else ("env", "-u", "MANYEYES_CHILD")
    ran = rig.execute(*start, rig.env["CLAUDE_BIN"], "-p", "Go.", "--model", "claude-stand-in", *permissions)
    assert "Done." in ran.stdout, ran.output
    return rig.vendor.calls()[-1].text


def test_the_hooks_fire_and_block(rig, programs, monkeypatch):
    set_up(rig, programs)
    rig.shell_program("pytest", f'echo "FAILED test_$1 with {TOKEN}"; exit 1')
    monkeypatch.setenv("MANYEYES_HOME", str(rig.home / ".manyeyes"))

    def pending():
        with open_queue() as queue:
            return queue.having("pending")

    def once_queued(_):
        """Headless claude ends its background hooks when it exits."""
        deadline = time.monotonic() + 30
        while len(pending()) < 2 and time.monotonic() < deadline:
            time.sleep(0.1)
        return "Done."

    commands = ("git push --force origin main", 'echo "git push --force" > said', "pytest plain", "pytest piped | cat")
    seen = claude(rig, *commands, last=once_queued)

    assert "Teach the parrot to count" in seen.partition("Repository snapshot from manyeyes")[2]
    assert "manyeyes blocked this command (git_force_push)" in seen
    assert git(rig, "ls-remote", "origin") == ""
    assert (rig.work / "said").exists()
    plain, piped = sorted((task.text for task in pending()), key=lambda text: "piped" in text)
    assert "FAILED test_piped with [REDACTED" in piped
    assert "Exit code 1\nFAILED test_plain with [REDACTED" in plain


@pytest.mark.parametrize("why", ["child", "uninstalled"])
def test_without_the_hooks_the_same_push_lands(rig, programs, why):
    set_up(rig, programs)
    if why == "uninstalled":
        assert rig.run("pipeline", "hooks", "uninstall").code == 0

    seen = claude(rig, "git push --force origin main", as_child=why == "child")

    assert "refs/heads/main" in git(rig, "ls-remote", "origin")
    assert "Repository snapshot from manyeyes" not in seen


def test_silence_grants_no_permission(rig, programs):
    set_up(rig, programs)

    claude(rig, "git push origin main", permissions=("--permission-mode", "default"))

    assert git(rig, "ls-remote", "origin") == ""
