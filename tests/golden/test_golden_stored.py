"""What a user stored with the release opens whole."""

import json
import re

import pytest
from golden.recorded import assert_as_released, assert_holds
from golden.sample_round import EMPTY_LIST, INJECTION, VARYING, answer, printed, seat_the_panel
from golden.stored_files import FINISHED, INTERRUPTED, restore

from manyeyes.testing.standin import CLEAN_REVIEW

LAST_PART = ["37", "38", "39", "40"]


@pytest.fixture(autouse=True)
def stored_by_the_release(rig):
    seat_the_panel(rig)
    restore(rig)


def test_resume_buys_only_the_part_that_is_missing(rig, vendor):
    vendor.script("narrow", CLEAN_REVIEW)
    ran = rig.run("resume", INTERRUPTED, "--json")
    [call] = vendor.calls()
    # Stored answers name their part by number, so the material must still be cut at the same lines.
    assert call.model == "narrow" and re.findall(r"Rule (\d+):", call.text) == LAST_PART
    assert "Northwind" not in call.text
    assert_as_released("resume", printed(ran), VARYING)

    assert rig.run("resume", INTERRUPTED, "--json").json == ran.json
    assert len(vendor.calls()) == 1


@pytest.mark.parametrize("name", [FINISHED, INTERRUPTED])
def test_report_gives_the_stored_result_whole(rig, name):
    stored = json.loads((rig.work / "reviews" / name / "result.json").read_text())
    assert_holds(printed(rig.run("report", name, "--json")), {"exit": 0, "json": stored})


def test_diagnose(rig):
    ran = rig.run("diagnose", INTERRUPTED, "--compare", "--json")
    assert_as_released("diagnose", printed(ran), VARYING)


def test_stats(rig):
    assert_as_released("stats", printed(rig.run("stats", "--json")), VARYING)


def test_a_dismissal_is_listed_and_can_be_undone_and_made_again(rig):
    listed = rig.run("dismiss", "--json")
    [finding] = listed.json["dismissed"]
    undone = rig.run("dismiss", "--undo", finding["id"], "--json")
    again = rig.run("dismiss", finding["id"], "--reason", finding["reason"], "--json")
    assert_as_released("dismiss", printed(listed), VARYING)
    assert_holds(undone.json, {"restored": [finding]})
    assert_holds(again.json, {"dismissed": [finding]})


def test_a_later_round_follows_the_history_the_dismissal_the_quota_and_the_settings(rig, vendor):
    reworded = INJECTION.format(severity="critical").replace("goes into", "is pasted into")
    vendor.script("alpha", answer(reworded, EMPTY_LIST))
    vendor.script("beta", answer(reworded))
    ran = rig.run("review", "shop.py", "--question", "Is it safe for Northwind?", "--json")

    stored = json.loads((rig.work / "reviews" / FINISHED / "result.json").read_text())
    injection, empty_list, no_tests = (finding["id"] for finding in stored["findings"])
    remembered = {
        "findings": [{"id": injection, "status": "open"}],
        "dismissed": [{"id": empty_list, "status": "open", "reason": "The basket is never empty."}],
        "gone": [{"id": no_tests, "severity": "low", "title": "Nothing tests this module", "path": None}],
    }
    assert_holds(ran.json, remembered)
    assert vendor.calls("spent") == []

    [call] = vendor.calls("beta")
    assert ran.code == 1 and call.body["max_tokens"] == 9_000 and "Northwind" not in call.text
