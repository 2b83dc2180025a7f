"""What a script sees of a round: exit codes, --json, result.json and diagnostics.json."""

import signal
import sys
import threading

from golden.recorded import assert_as_released, assert_holds
from golden.sample_round import INJECTION, PRICE, VARYING, answer, printed, seat_the_panel

from manyeyes.testing.standin import CLEAN_REVIEW, ScriptedReply, failure

MADE_UP_TOKEN = "ghp_" + "a1B2c3" * 6
RUN_WITH_A_BUG = """
import asyncio, runpy
asyncio.events.new_event_loop = None
runpy.run_module("manyeyes", run_name="__main__")
"""


def test_a_review_with_findings(rig):
    seat_the_panel(rig)
    ran = rig.run("review", "shop.py", "--json")
    assert_as_released("review", printed(ran), VARYING)
    assert rig.result() == ran.json
    kept = {"run.log", "diagnostics.json", "result.json", "report.md", "report.html", "material.json", "answers"}
    assert kept <= {path.name for path in rig.round().iterdir()}
    assert "divides by zero" in (rig.round() / "answers/alpha.md").read_text()

    diagnostics = rig.diagnostics()
    for lines in ("how_to_read_this", "console"):
        diagnostics[lines] = "\n".join(diagnostics[lines])
    assert_as_released("diagnostics", diagnostics, (*VARYING, "how_to_read_this", "console", "environment", "why"))


def test_a_clean_review_exits_0_even_under_fail_on(rig, vendor):
    rig.channels(alpha=rig.api("alpha"), beta=rig.api("beta"))
    vendor.script("*", CLEAN_REVIEW)
    ran = rig.run("review", "users.py", "--fail-on", "low", "--json")
    assert_holds(printed(ran), {"exit": 0, "json": {"verdict": "clean", "state": "finished", "findings": []}})


def test_fail_on_takes_the_gravest_rating_although_the_list_shows_the_median(rig, vendor):
    seat_the_panel(rig)
    rig.channels(alpha=rig.api("alpha"), beta=rig.api("beta"), gamma=rig.api("gamma"))
    vendor.script("alpha", answer(INJECTION.format(severity="critical")))
    for mild in ("beta", "gamma"):
        vendor.script(mild, answer(INJECTION.format(severity="low")))
    gated = {"exit": 1, "json": {"findings": [{"severity": "low"}]}}
    assert_holds(printed(rig.run("review", "shop.py", "--fail-on", "critical", "--json")), gated)

    answers = sorted((rig.round() / "answers").iterdir())
    assert_holds(printed(rig.run("merge", *answers, "--fail-on", "critical", "--json")), gated)


def test_too_few_reviews_exit_4_which_outranks_fail_on(rig, vendor):
    seat_the_panel(rig)
    vendor.script("beta", failure("auth"))
    ran = rig.run("review", "shop.py", "--fail-on", "low", "--json")
    reviews = {"seated": 3, "valid": 1, "required": 2}
    assert_holds(printed(ran), {"exit": 4, "json": {"verdict": "inconclusive", "reviews": reviews}})


def test_ask(rig, vendor):
    rig.channels(alpha=rig.api("alpha"))
    vendor.script("alpha", "No, because its locks are not reliable there.\n\nREVIEW-COMPLETE\n")
    assert_as_released("ask", printed(rig.run("ask", "Is SQLite safe on NFS?", "--json")), VARYING)


def test_a_dry_run_sends_nothing(rig, vendor):
    seat_the_panel(rig)
    ran = rig.run("review", "shop.py", "--dry-run", "--json")
    assert_as_released("dry_run", printed(ran), (*VARYING, "why", "estimate"))
    assert vendor.calls() == []


def test_a_secret_is_refused_with_3(rig, vendor):
    seat_the_panel(rig)
    rig.write("deploy.py", f'TOKEN = "{MADE_UP_TOKEN}"\nOWNER = "ann.lee@fastmail.com"\n')
    assert_as_released("refused", printed(rig.run("review", "deploy.py", "--json")), VARYING)
    assert_as_released("scan", printed(rig.run("scan", "deploy.py", "--json")), VARYING)
    assert vendor.calls() == []


def test_wrong_usage_exits_2(rig):
    failures = {command: printed(rig.run(command, "--no-such-flag", "--json")) for command in ("review", "scan")}
    assert_as_released("usage", failures, VARYING)


def test_a_bug_exits_70(rig):
    seat_the_panel(rig)
    rig.launcher = [sys.executable, "-c", RUN_WITH_A_BUG]
    crashed = {"exit": 70, "json": {"verdict": "inconclusive", "problems": [{"code": "crash"}]}}
    assert_holds(printed(rig.run("review", "shop.py", "--json")), crashed)


def test_an_interrupt_exits_130(rig, vendor, start):
    rig.channels(slow=rig.api("slow"))
    vendor.script("slow", ScriptedReply(hold=threading.Event()))
    run = start("review", "users.py", "--json")
    run.wait_until(vendor.calls)
    run.send_signal(signal.SIGINT)
    assert_holds(printed(run.finish()), {"exit": 130, "json": {"verdict": "inconclusive", "state": "interrupted"}})


def test_an_unknown_cost_is_reported_as_null(rig):
    rig.channels(priced=rig.api("priced", billing="paid", price=PRICE), unpriced=rig.api("unpriced", billing="paid"))
    ran = rig.run("review", "users.py", "--only", "priced,unpriced", "--json")
    assert ran.json["cost_usd"] is None
    assert {each["channel"]: each["cost_usd"] for each in ran.json["reviewers"]} == {"priced": 0.0007, "unpriced": None}


def test_an_unknown_cost_uses_up_all_that_was_reserved_for_it(rig, vendor):
    """Two free routes fail, and the limit holds one of their paid fallbacks, whose answer ends before its bill."""
    paid = {"billing": "paid", "price": {"input": 0, "output": 100}, "max_tokens": 4_000}
    rig.channels(
        alpha=rig.api("alpha", fallback="alpha-paid"),
        beta=rig.api("beta", fallback="beta-paid"),
        **{name: rig.api(name, **paid) for name in ("alpha-paid", "beta-paid")},
    )
    vendor.script("alpha", failure("quota"))
    vendor.script("beta", failure("quota"))
    vendor.script("*", ScriptedReply(stop="cut"))
    ran = rig.run("review", "users.py", "--max-cost", "0.5", "--json")
    assert len(vendor.calls("alpha-paid") + vendor.calls("beta-paid")) == 1
    assert "over_budget" in [problem["code"] for problem in ran.json["problems"]]


def test_merge(rig):
    seat_the_panel(rig)
    rig.write("ann.md", answer(INJECTION.format(severity="high"), unasked="Who calls this?"))
    rig.write("bob.md", "The code reads well, but I would look at the query again.")
    ran = rig.run("merge", "ann.md", "bob.md", "--against", "shop.py", "--json")
    assert_as_released("merge", printed(ran), VARYING)
