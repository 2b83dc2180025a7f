"""What `trial usage`, the slash commands and the harvest reminder rely on, under the real claude program."""

import pytest
from trial_repo import repo as repo

from manyeyes.testing.standin import ScriptedReply

pytestmark = pytest.mark.slow


def claude(rig, prompt, *calls, as_child=False):
    rig.vendor.script("*", *(ScriptedReply("", tool_calls=[call]) for call in calls), "Done.")
    start = ("env",) if as_child else ("env", "-u", "MANYEYES_CHILD")
    options = ("--model", "claude-stand-in", "--allowedTools", "Skill", "Read")
    ran = rig.execute(*start, rig.env["CLAUDE_BIN"], "-p", prompt, *options)
    assert "Done." in ran.stdout, ran.output
    return ran.output


def test_usage_reads_real_transcripts(repo, programs):
    rig = repo.rig
    programs.agent("claude")
    repo.live_skill()
    rig.write(".claude/rules/money.md", '---\npaths: ["billing/**"]\n---\nUse cents.\n')
    rig.write(".claude/rules/kind.md", "Be kind.\n")
    tax = rig.write("billing/tax.py", "x = 1\n")

    claude(rig, "Fix the tax.", ("Skill", {"skill": "careful"}), ("Read", {"file_path": str(tax)}))
    claude(rig, "/careful please")
    claude(rig, "Look at @billing/tax.py")

    items = repo.trial("usage", "--json").json["items"]
    assert {name: (each["sessions"], each["uses"], each["main_folder"]) for name, each in items.items()} == {
        "careful": (2, 2, "billing"),
        "money": (2, 2, "billing"),
        "kind": (3, 3, "billing"),
    }


def test_the_reminder_shows_until_the_session_is_harvested(repo, programs):
    rig = repo.rig
    programs.agent("claude")
    repo.trial("init", "--remind")
    rig.write("f1.txt", "mended\n")

    assert "run /harvest" in claude(rig, "Mend it.")
    assert "run /harvest" not in claude(rig, "Mend it.", as_child=True)
    assert "run /harvest" not in claude(rig, "/harvest")
    assert "Never write a skill or a rule here." in rig.vendor.calls()[-1].text


@pytest.mark.parametrize(
    ("glob", "path", "loads"),
    [
        ("*.py", "a/b/c.py", True),
        ("lib/*", "lib/x/c.py", True),
        ("src/*.py", "src/sub/b.py", False),
        ("src/*.{py,c}", "src/.b.c", True),
        ("lib/**", "vendor/lib/c.py", True),  # Claude Code drops the /**, and the anchor with it; lint keeps both
    ],
)
def test_which_reads_load_a_rule(repo, programs, glob, path, loads):
    programs.agent("claude")
    repo.rig.write(".claude/rules/money.md", f'---\npaths: ["{glob}"]\n---\nUse cents.\n')

    claude(repo.rig, "Look.", ("Read", {"file_path": str(repo.rig.write(path, "x = 1\n"))}))

    assert repo.trial("usage", "--json").json["items"]["money"]["uses"] == loads
