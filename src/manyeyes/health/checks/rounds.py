"""A round runs, degrades and obeys."""

from manyeyes.health.checks.base import Expectations, called, codes, expect
from manyeyes.protocols import PROTOCOLS
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import CLEAN_REVIEW, GOOD_REVIEW, ScriptedReply, failure
from manyeyes.testing.standin.script import Scripted


def every_protocol(rig: Rig) -> Expectations:
    rig.vendor.script("*", ScriptedReply(reasoning="private musing"))
    channels = {protocol: rig.api(protocol, protocol) for protocol in PROTOCOLS}
    channels["command"] = rig.command(f"print({GOOD_REVIEW!r})")
    rig.channels(**channels)

    ran = rig.run("review", "users.py", "--json")
    for name, code in codes(rig).items():
        yield expect(f"a review arrives over {name}", code is None)
    yield expect("--json prints result.json and nothing else", ran.code == 0 and ran.json == rig.result())
    yield expect("reasoning is not taken for the answer", "private musing" not in rig.everything_written())


def partial_install(rig: Rig) -> Expectations:
    rig.channels(
        ready=rig.api("ready"),
        keyless=rig.api("keyless", key_env="ABSENT_KEY"),
        codex={"agent": "codex", "vendor": "openai", "billing": "subscription"},
    )

    ran = rig.run("review", "users.py")
    output = ran.output
    yield expect("one account is enough for a round", ran.code == 0, called(rig) == ["ready"])
    yield expect("the plan names a missing key and a missing CLI", "ABSENT_KEY" in output, "not installed" in output)

    ran = rig.run("review", "users.py", "--skip", "ready")
    yield expect("with nobody to call, the run is refused", ran.code == 3, "INCONCLUSIVE" in rig.report())


def selection(rig: Rig) -> Expectations:
    rig.channels(a=rig.api("a"), b=rig.api("b"), c=rig.api("c"))

    ran = rig.run("review", "users.py", "--dry-run")
    yield expect("a dry run calls nobody", ran.code == 0, not called(rig))

    rig.run("review", "--only", "a", "b", "users.py", "--set", "b=other")
    yield expect("--only and --set are obeyed exactly", called(rig) == ["a", "other"])

    ran = rig.run("review", "users.py", "--only", "nobody")
    yield expect("an unknown name stops the run", ran.code == 2, len(called(rig)) == 2)


def verdicts(rig: Rig) -> Expectations:
    # Each channel is named after the problem that it should end with.
    bad_replies: dict[str, Scripted] = {
        "empty": "",
        "truncated": "### [high] The name goes",
        "refused": "I could not open the file. No issues found.\n\nREVIEW-COMPLETE",
        "auth": failure("auth"),
        "quota": failure("quota"),
        "unknown_model": failure("unknown_model"),
    }
    channels = {}
    for name, reply in bad_replies.items():
        rig.vendor.script(name, reply)
        channels[name] = rig.api(name)
    rig.vendor.script("clean", CLEAN_REVIEW)
    channels["clean"] = rig.api("clean")
    channels["echo"] = rig.command("print(open(0).read())")
    rig.channels(**channels)

    ran = rig.run("review", "users.py")
    problems = codes(rig)
    for name in (*bad_replies, "echo"):
        yield expect(f"{name} is named as such", problems[name] == name)
    yield expect("one clean review of eight is inconclusive", ran.code == 4, rig.report().startswith("# 1 of 8"))


SCENARIOS = [every_protocol, partial_install, selection, verdicts]
