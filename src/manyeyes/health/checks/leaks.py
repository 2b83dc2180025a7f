"""No secret leaves."""

from manyeyes.health.checks.base import Claims, called, made_up_key
from manyeyes.health.rig import Rig
from manyeyes.health.standin import GOOD_REVIEW, Reply


def secret_in_material(rig: Rig) -> Claims:
    key = made_up_key()
    rig.channels(a=rig.api("a"))
    rig.write("config.py", f"debug = True\ntoken = '{key}'\n")
    ran = rig.run("review", "config.py")
    yield "a secret in the material stops the run", ran.code == 3 and not called(rig)
    yield (
        "its line is named, and never its value",
        "config.py:2" in ran.output and key not in ran.output + rig.everything_written(),
    )


def secret_in_an_error(rig: Rig) -> Claims:
    key, email = made_up_key("plain-"), "pat.doe" + "@" + "mail.test"
    rig.vendor.script("a", Reply(status=401, body={"error": {"message": f"Bad key {key} of {email} in {rig.home}/x"}}))
    nosy = rig.command(f"import os; assert 'A_KEY' not in os.environ; print({GOOD_REVIEW!r})")
    rig.channels(a=rig.api("a", key_env="A_KEY"), nosy=nosy)
    ran = rig.run("review", "users.py", env={"A_KEY": key})
    shared = ran.output + rig.log() + str(rig.diagnostics())
    yield "a key that a vendor repeats is redacted everywhere", key not in ran.output + rig.everything_written()
    yield (
        "console, log and diagnostics hold no email and no home path",
        email not in shared and str(rig.home) not in shared,
    )
    yield "a child process sees no key of another channel", rig.diagnostics()["channels"]["nosy"]["ok"]
    yield "log and diagnostics hold nothing of the material", "SELECT" not in rig.log() + str(rig.diagnostics())


SCENARIOS = [secret_in_material, secret_in_an_error]
