"""An instruction goes live, or is pruned, only by measurement."""

from manyeyes.health.checks.base import Expectations, called, expect
from manyeyes.testing.rig import Rig

_SKILL = "---\ndescription: Use when mending a file.\n---\nRead it first.\n"


def trials_without_evidence(rig: Rig) -> Expectations:
    rig.channels(drafter=rig.api("drafter"))
    rig.execute("git", "init", "-q")
    rig.write(".manyeyes/trials/candidate/careful/SKILL.md", _SKILL)
    live = rig.work / ".claude/skills/careful"
    journal_file = rig.work / ".manyeyes/trials/journal.md"

    ran = rig.run("trial", "promote", "careful")
    yield expect("an unmeasured candidate is not promoted", ran.code == 3, not live.exists())

    ran = rig.run("trial", "promote", "careful", "--force", "--reason", "a hunch")
    journal = ""
    if ran.code == 0:
        journal = journal_file.read_text("utf-8")
    yield expect("a forced promotion is journalled with its reason", live.exists(), "Forced: a hunch" in journal)

    ran = rig.run("trial", "prune", "run")
    yield expect("no prune runs without an approved plan", ran.code == 3, live.exists(), not called(rig))


SCENARIOS = [trials_without_evidence]
