"""The pipeline changes the user's files only when told to, and only with an approved patch."""

from manyeyes.core.answer import MARKER
from manyeyes.health.checks.base import Claims, called
from manyeyes.testing.rig import Rig

_START = ("pipeline", "start", "--no-planning", "--no-review", "--mode", "aggressive_automatic", "--json")
_ROLES = ("--role", "implement=writer", "--role", "oversee=judge")


def patch_needs_approval(rig: Rig) -> Claims:
    if not (git := rig.bin / "git").exists():  # the pipeline needs git, and the rest of the product does not
        return
    note = rig.write("note.txt", "wrong\n")
    for words in (("init", "-q"), ("add", "note.txt")):
        rig.execute(str(git), *words)
    rig.channels(writer=rig.api("writer"), judge=rig.api("judge"))
    rig.vendor.script("writer", f"FILE: note.txt\n```\nright\n```\n{MARKER}")
    rig.vendor.script("judge", f"I cannot APPROVE this.\n{MARKER}", f"VERDICT: APPROVE\n{MARKER}")
    unclear = rig.run(*_START, *_ROLES, "Correct the note")
    yield "an unclear verdict fails the pipeline", unclear.code == 4
    retried = rig.run("pipeline", "retry", unclear.json["id"])
    yield "a finished phase is not paid for again", retried.code == 0 and called(rig) == ["judge", "judge", "writer"]
    yield "an approved patch leaves your files alone", note.read_text() == "wrong\n"
    rig.run("pipeline", "apply", unclear.json["id"])
    yield "`pipeline apply` makes the approved change", note.read_text() == "right\n"


SCENARIOS = [patch_needs_approval]
