"""A random panel for the soak run: what each channel will do, call by call, and what it was asked."""

import json
import string
from dataclasses import replace

from manyeyes.protocols import PROTOCOLS
from manyeyes.testing.standin import CLEAN_REVIEW, GOOD_REVIEW, ScriptedReply, failure

PAID = {"billing": "paid", "price": {"input": 1, "output": 10}}
ERRORS = ("auth", "quota", "rate_limited", "unknown_model", "server")
SPOILED = ("refusal", "echo", "empty", "unmarked", "hang", "leaky_error", "garbage", "half_a_key")
API_FAULTS = (*ERRORS, *SPOILED, "cut", "length", "filter", "none", "stream_error", "proxy_page")
COMMAND_FAULTS = (*SPOILED, "crash")
WHOLE = ("clean", "finding", "leaky_finding")
REFUSAL = "I'm sorry, but I can't help with that request.\n\nREVIEW-COMPLETE\n"

PROGRAM = """
import json, os, pathlib, signal, subprocess, sys, time
ledger, plays, texts, family = pathlib.Path({ledger!r}), {plays!r}, {texts!r}, {family!r}
prompt = sys.stdin.read()
number = len(list(ledger.glob("*.json")))
(ledger / "draft").write_text(json.dumps([prompt, sys.argv, dict(os.environ)]))
(ledger / "draft").rename(ledger / f"{{number}}.json")
play = plays[min(number, len(plays) - 1)]
if family:  # the last word tells the soak run whose they are
    argv = ["sh", "-c", "trap '' TERM; (sleep 30; true) & sleep 30; true", str(ledger)]
    subprocess.Popen(argv, start_new_session=family == "daemon")
text = prompt if play == "echo" else texts[play]
for at in range(0, len(text), 23):
    print(text[at : at + 23], end="", flush=True, file=sys.stderr if play == "leaky_error" else sys.stdout)
if play == "crash":
    os.kill(os.getpid(), signal.SIGKILL)
if play == "hang" or {lingers!r}:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(30)
sys.exit(play == "leaky_error")
"""


def make_secrets(rng):
    def noise(length):
        return "".join(rng.choices(string.ascii_letters + string.digits, k=length))

    # Only their variables give the first two away.
    return {
        "key": noise(40),
        "ambient": noise(40),
        "material": "gh" + "p_" + noise(36),
        "question": "hf" + "_" + noise(34),
    }


class Member:
    """One channel. It plays `plays` in turn, and repeats the last."""

    def __init__(self, name, rng, rig, secrets, *, calm):
        self.name, self._rig = name, rig
        self.is_command, self.paid = rng.random() < 0.25, rng.random() < 0.35
        faults = COMMAND_FAULTS if self.is_command else API_FAULTS
        whole = ["clean"] if calm else WHOLE
        self.plays = [rng.choice(faults if rng.random() < chance else whole) for chance in (0.5, 0.3, 0.2)]
        self._texts = _texts(name, rng, secrets)
        self._ledger = rig.folder / "ledgers" / name
        self._ledger.mkdir(parents=True)
        fields = {"timeout": 2 if "hang" in self.plays else 20, **(PAID if self.paid else {})}
        self.row = self._command(rng, fields) if self.is_command else self._api(rng, fields)

    def requests(self):
        """All that it received, but for the header that carries its key."""
        if self.is_command:
            return [path.read_text() for path in self._ledger.glob("*.json")]
        carriers = ("authorization", "x-api-key", "x-goog-api-key") if self.paid else ()
        return [
            json.dumps([call.path, call.body, [value for name, value in call.headers.items() if name not in carriers]])
            for call in self._rig.vendor.calls(self.name)
        ]

    def played(self):
        return [self.plays[min(number, len(self.plays) - 1)] for number in range(len(self.requests()))]

    def _command(self, rng, fields):
        family, lingers = rng.choice(["", "group", "daemon"]), rng.random() < 0.25
        details = {"ledger": str(self._ledger), "plays": self.plays, "texts": self._texts}
        return self._rig.command(PROGRAM.format(**details, family=family, lingers=lingers), **fields)

    def _api(self, rng, fields):
        self._rig.vendor.script(self.name, *(self._reply(play, rng.choice([0, 0, 0.1, 0.4])) for play in self.plays))
        key = {"key_env": "SOAK_API_KEY"} if self.paid else {}
        return self._rig.api(self.name, rng.choice(list(PROTOCOLS)), **key, **fields)

    def _reply(self, play, delay):
        if play in ERRORS:
            return failure(play)
        if play == "echo":
            return lambda request: ScriptedReply(request.text)
        text, leak = self._texts.get(play, CLEAN_REVIEW), self._texts["leaky_error"]
        changes = {
            **{stop: {"stop": stop} for stop in ("cut", "length", "filter", "none")},
            "half_a_key": {"stop": "cut"},
            "hang": {"hang": True},
            "leaky_error": {"status": 400, "body": {"error": {"message": leak}}},
            "proxy_page": {"status": 502, "body": f"<html>{leak}</html>"},
            "stream_error": {"stream_error": {"message": leak}},
            "garbage": {"body": text},
        }
        return replace(ScriptedReply(text, delay=delay), **changes.get(play, {}))


def _texts(name, rng, secrets):
    leak = " and ".join(rng.sample(sorted(secrets.values()), len(secrets)))
    finding = GOOD_REVIEW.replace("A name with", f"As {name} sees it, a name with")
    return {
        "clean": CLEAN_REVIEW,
        "finding": finding,
        "leaky_finding": finding.replace("the query.", f"the query, and shows {leak}."),
        "refusal": REFUSAL,
        "empty": "",
        "unmarked": "No findings.\n",
        "crash": "No findings.\n",
        "hang": f"No findings so far, having tried {leak}",
        "half_a_key": f"No findings. The key is {rng.choice(sorted(secrets.values()))[: -rng.randint(1, 12)]}",
        "leaky_error": f"{'Denied. ' * rng.randint(0, 80)}You sent {leak}",
        "garbage": "".join(rng.choices('\0{}[]":,\n data\x1bé', k=300)),
    }


def make_panel(rng, rig, secrets):
    """Writes the registry. In a calm panel no whole answer has a finding, so that `clean` is within reach."""
    calm = rng.random() < 0.5
    seats = [Member(f"seat{number}", rng, rig, secrets, calm=calm) for number in range(rng.randint(1, 5))]
    spares = [Member(f"spare{number}", rng, rig, secrets, calm=calm) for number in range(rng.randint(0, 2))]
    for spare in spares:
        spare.row["explicit_only"] = True
        for seat in rng.sample(seats, rng.randint(1, min(2, len(seats)))):
            seat.row.setdefault("fallback", []).append(spare.name)
    rig.channels(**{member.name: member.row for member in seats + spares})
    return {member.name: member for member in seats + spares}
