"""No secret leaves."""

import re

from manyeyes.health.checks.base import Claims, called, made_up_key
from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import CLEAN_REVIEW, GOOD_REVIEW, ReceivedRequest, ScriptedReply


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
    rig.vendor.script(
        "a", ScriptedReply(status=401, body={"error": {"message": f"Bad key {key} of {email} in {rig.home}/x"}})
    )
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


def masks_and_parts(rig: Rig) -> Claims:
    key, email = made_up_key(), "pat.doe" + "@" + "northwind-mail.com"
    clauses = [f"Clause {number} stands by itself." for number in range(500)]
    text = "\n\n".join([f"Northwind writes to {email}.", f"token = '{key}'", *clauses, f"Copy {email}."])
    letter = rig.write("letter.md", text)

    def quote_back(request: ReceivedRequest) -> str:
        mask = re.search(r"\[EMAIL_\d+\]", request.text)
        return f"### [low] An address\nQuote: {mask[0]}\n\nREVIEW-COMPLETE" if mask else CLEAN_REVIEW

    rig.vendor.script("*", quote_back)
    rig.channels(whole=rig.api("whole"), small=rig.api("small", context_tokens=4000, max_tokens=500))
    ran = rig.run("review", "letter.md", "--mask-secrets", "--mask", "Northwind")
    sent = "\n".join(request.text for request in rig.vendor.calls())
    parts = [request.text for request in rig.vendor.calls("small")]
    kept = "".join(path.read_text("utf-8") for path in rig.home.rglob("*") if path.is_file())
    yield "an email and a --mask term are masked in the sent copy", sent and "northwind" not in sent.lower()
    yield "one value gets one placeholder, in every part", len(set(re.findall(r"\[EMAIL_\d+\]", sent))) == 1
    yield "the answer has the value back", email in (rig.round() / "answers" / "whole.md").read_text("utf-8")
    yield "masked values stay out of log and diagnostics", email not in rig.log() + str(rig.diagnostics())
    yield "under --mask-secrets the value is nowhere", key not in sent + ran.output + rig.everything_written() + kept
    yield "the user's file is not touched", letter.read_text("utf-8") == text
    yield "only the small context gets parts", len(parts) > 1 and len(rig.vendor.calls("whole")) == 1
    yield "the plan shows the parts", f"in {len(parts)} parts" in ran.output
    yield "the parts hold every line once", all("".join(parts).count(clause) == 1 for clause in clauses)
    yield "a review in parts counts once", ran.code == 0 and rig.result()["reviews"]["valid"] == 2


SCENARIOS = [secret_in_material, secret_in_an_error, masks_and_parts]
