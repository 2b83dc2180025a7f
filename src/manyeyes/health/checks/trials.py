"""An instruction goes live, or is pruned, only by measurement."""

from manyeyes.health.checks.base import Claims, called
from manyeyes.testing.rig import Rig

_SKILL = "---\ndescription: Use when mending a file.\n---\nRead it first.\n"


def trials_without_evidence(rig: Rig) -> Claims:
    rig.channels(drafter=rig.api("drafter"))
    rig.execute("git", "init", "-q")
    rig.write(".manyeyes/trials/candidate/careful/SKILL.md", _SKILL)
    live = rig.work / ".claude/skills/careful"
    ran = rig.run("trial", "promote", "careful")
    yield "an unmeasured candidate is not promoted", ran.code == 3 and not live.exists()
    ran = rig.run("trial", "promote", "careful", "--force", "--reason", "a hunch")
    journal = (rig.work / ".manyeyes/trials/journal.md").read_text("utf-8") if ran.code == 0 else ""
    yield "a forced promotion is journalled with its reason", live.exists() and "Forced: a hunch" in journal
    ran = rig.run("trial", "prune", "run")
    yield "no prune runs without an approved plan", ran.code == 3 and live.exists() and not called(rig)


SCENARIOS = [trials_without_evidence]
