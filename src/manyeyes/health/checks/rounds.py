"""A round runs, degrades and obeys."""

from manyeyes.health.checks.base import Claims, called, codes
from manyeyes.protocols import PROTOCOLS
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import CLEAN_REVIEW, GOOD_REVIEW, ScriptedReply, failure
from manyeyes.testing.standin.script import Scripted


def every_protocol(rig: Rig) -> Claims:
    rig.vendor.script("*", ScriptedReply(reasoning="private musing"))
    rig.channels(**{name: rig.api(name, name) for name in PROTOCOLS}, command=rig.command(f"print({GOOD_REVIEW!r})"))
    ran = rig.run("review", "users.py", "--json")
    for name, code in codes(rig).items():
        yield f"a review arrives over {name}", code is None
    yield "--json prints result.json and nothing else", ran.code == 0 and ran.json == rig.result()
    yield "reasoning is not taken for the answer", "private musing" not in rig.everything_written()


def partial_install(rig: Rig) -> Claims:
    absent = {"agent": "codex", "vendor": "openai", "billing": "subscription"}
    rig.channels(ready=rig.api("ready"), keyless=rig.api("keyless", key_env="ABSENT_KEY"), codex=absent)
    ran = rig.run("review", "users.py")
    yield "one account is enough for a round", ran.code == 0 and called(rig) == ["ready"]
    yield "the plan names a missing key and a missing CLI", "ABSENT_KEY" in ran.output and "not installed" in ran.output
    ran = rig.run("review", "users.py", "--skip", "ready")
    yield "with nobody to call, the run is refused", ran.code == 3 and "INCONCLUSIVE" in rig.report()


def selection(rig: Rig) -> Claims:
    rig.channels(a=rig.api("a"), b=rig.api("b"), c=rig.api("c"))
    ran = rig.run("review", "users.py", "--dry-run")
    yield "a dry run calls nobody", ran.code == 0 and not called(rig)
    rig.run("review", "--only", "a", "b", "users.py", "--set", "b=other")
    yield "--only and --set are obeyed exactly", called(rig) == ["a", "other"]
    ran = rig.run("review", "users.py", "--only", "nobody")
    yield "an unknown name stops the run", ran.code == 2 and len(called(rig)) == 2


def verdicts(rig: Rig) -> Claims:
    replies: dict[str, Scripted] = {
        "empty": ScriptedReply(""),
        "truncated": ScriptedReply("### [high] The name goes"),
        "refused": ScriptedReply("I could not open the file. No issues found.\n\nREVIEW-COMPLETE"),
        "auth": failure("auth"),
        "quota": failure("quota"),
        "unknown_model": failure("unknown_model"),
    }
    for name, reply in replies.items():
        rig.vendor.script(name, reply)
    rig.vendor.script("clean", CLEAN_REVIEW)
    rig.channels(**{name: rig.api(name) for name in (*replies, "clean")}, echo=rig.command("print(open(0).read())"))
    ran = rig.run("review", "users.py")
    for name in (*replies, "echo"):
        yield f"{name} is named as such", codes(rig)[name] == name
    yield "one clean review of eight is inconclusive", ran.code == 4 and rig.report().startswith("# 1 of 8")


SCENARIOS = [every_protocol, partial_install, selection, verdicts]
