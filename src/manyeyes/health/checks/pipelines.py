"""The pipeline changes the user's files only when told to, and only with an approved patch."""

from manyeyes.core.marker import MARKER
from manyeyes.health.checks.base import Expectations, called, expect
from manyeyes.testing.rig import Rig

_START = ("pipeline", "start", "--no-planning", "--no-review", "--mode", "aggressive_automatic", "--json")
_ROLES = ("--role", "implement=writer", "--role", "oversee=judge")


def patch_needs_approval(rig: Rig) -> Expectations:
    git = rig.bin / "git"
    if not git.exists():  # the pipeline needs git, and the rest of the product does not
        return
    note = rig.write("note.txt", "wrong\n")
    rig.execute(str(git), "init", "-q")
    rig.execute(str(git), "add", "note.txt")
    rig.channels(writer=rig.api("writer"), judge=rig.api("judge"))
    rig.vendor.script("writer", f"FILE: note.txt\n```\nright\n```\n{MARKER}")
    rig.vendor.script("judge", f"I cannot APPROVE this.\n{MARKER}", f"VERDICT: APPROVE\n{MARKER}")

    unclear = rig.run(*_START, *_ROLES, "Correct the note")
    yield expect("an unclear verdict fails the pipeline", unclear.code == 4)

    task_id = unclear.json["id"]
    retried = rig.run("pipeline", "retry", task_id)
    calls = called(rig)
    yield expect("a finished phase is not paid for again", retried.code == 0, calls == ["judge", "judge", "writer"])
    yield expect("an approved patch leaves your files alone", note.read_text() == "wrong\n")

    rig.run("pipeline", "apply", task_id)
    yield expect("`pipeline apply` makes the approved change", note.read_text() == "right\n")


SCENARIOS = [patch_needs_approval]
