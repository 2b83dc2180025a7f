"""The files that the release stored for a user, in `089080e/stored/`: how they were made, and how to put them in a rig.

To make them again, with the release in `src/`: `cd tests && python -m golden.stored_files`.
"""

import hashlib
import json
import platform
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

from golden.recorded import RELEASE
from golden.sample_round import INJECTION, NO_TESTS, PRICE, UPHELD, answer, seat_the_panel

from manyeyes.testing.rig import Rig
from manyeyes.testing.standin import CLEAN_REVIEW, ScriptedReply, StandIn, failure

STORED = RELEASE / "stored"
FINISHED = "20260101T100000Z-aaaa"
INTERRUPTED = "20260102T100000Z-bbbb"

SETTINGS = """\
schema: 1
max_cost: 0.75
fail_on: critical
mask: [Northwind]
channels:
  beta: {max_tokens: 9000, note: Its answers run long.}
"""
# With shop.py, this is too long for one call to the channel `narrow`.
HANDBOOK = "".join(f"Rule {number}: Northwind ships each order within two days.\n" for number in range(1, 41))
YEAR_2100 = 4_102_444_800

_NOT_READ_AGAIN = shutil.ignore_patterns("*lock", "*.log", "report.*", "prompt.txt", ".gitignore")


def restore(rig):
    for stored, place in _places(rig).items():
        shutil.copytree(STORED / stored, place, dirs_exist_ok=True)
        _replace_in_files(place, {"<rig>": str(rig.folder), "<vendor>": rig.vendor.url})
    rig.registry = rig.home / ".manyeyes/registry.json"
    # The history is filed under a hash of the reviewed file's path, which is another in each rig.
    subjects = rig.home / ".manyeyes/state/subjects"
    (subjects / "shop.json").rename(subjects / _history_name(rig))


def _history_name(rig):
    return hashlib.sha256(str(rig.work / "shop.py").encode()).hexdigest()[:24] + ".json"


def _places(rig):
    return {"home": rig.home / ".manyeyes", "rounds": rig.work / "reviews"}


def _replace_in_files(folder, replacements):
    for path in folder.rglob("*.json"):
        text = path.read_text(encoding="utf-8")
        for old, new in replacements.items():
            text = text.replace(old, new)
        path.write_text(text, encoding="utf-8")


def _finish_a_round_and_dismiss(rig):
    findings = rig.run("review", "shop.py", "--json").json["findings"]
    rig.run("dismiss", findings[1]["id"], "--reason", "The basket is never empty.")
    return rig.round().name


def _interrupt_a_round(rig):
    """Leaves two whole answers, all but the last part of a third, and the ruling on a challenge."""
    rig.write("handbook.txt", HANDBOOK)
    rig.vendor.script("alpha", answer(INJECTION.format(severity="high"), NO_TESTS), UPHELD)
    rig.vendor.script("beta", answer(INJECTION.format(severity="high")), UPHELD)
    rig.vendor.script("narrow", lambda request: failure("auth") if "Rule 40" in request.text else CLEAN_REVIEW)
    rig.run("review", "shop.py", "handbook.txt", "--challenge", "--only", "alpha,beta,narrow")

    called = threading.Event()

    def never_answer(request):
        called.set()
        return ScriptedReply(hold=threading.Event())

    rig.vendor.script("narrow", never_answer)
    with subprocess.Popen(rig.argv("resume"), cwd=rig.work, env=rig.env) as resuming:
        assert called.wait(60)
        resuming.send_signal(signal.SIGINT)
    return rig.round().name


def _record(rig):
    home = rig.home / ".manyeyes"
    seat_the_panel(rig)
    channels = json.loads(rig.registry.read_text())["channels"]
    narrow = rig.api("narrow", billing="paid", price=PRICE, context_tokens=2_000, max_tokens=500, explicit_only=True)
    rig.registry = rig.write(home / "registry.json", rig.channels(**channels, narrow=narrow).read_text())
    rig.write(home / "settings.yaml", SETTINGS)
    names = {_finish_a_round_and_dismiss(rig): FINISHED, _interrupt_a_round(rig): INTERRUPTED}

    quota = json.loads((home / "state/quota.json").read_text())
    quota["daily"]["until"] = YEAR_2100
    rig.write(home / "state/quota.json", json.dumps(quota))
    shutil.rmtree(home / "cache", ignore_errors=True)
    (home / "state/subjects" / _history_name(rig)).rename(home / "state/subjects/shop.json")
    for path in (home / "state/subjects").glob("*.json"):
        if path.name != "shop.json":
            path.unlink()
    for path in (rig.work / "reviews").iterdir():
        if path.is_symlink():
            path.unlink()
    for old, new in names.items():
        (home / "rounds" / old).rename(home / "rounds" / new)
        (rig.work / "reviews" / old).rename(rig.work / "reviews" / new)

    shutil.rmtree(STORED, ignore_errors=True)
    for stored, place in _places(rig).items():
        shutil.copytree(place, STORED / stored, ignore=_NOT_READ_AGAIN)
    _replace_in_files(STORED, {str(rig.folder): "<rig>", rig.vendor.url: "<vendor>", **names})
    _replace_in_files(STORED, {platform.release(): "6.1.0"})


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, StandIn() as vendor:
        _record(Rig(Path(folder), vendor))
