"""Each format of `report`, by the facts that it carries and by what it hashes."""

import html
import re
import shutil
import zipfile
from pathlib import Path

import pytest
from golden.recorded import assert_as_released, load
from golden.sample_round import SHOP, answer, seat_the_panel
from golden.stored_files import FINISHED, restore

from manyeyes.testing.standin.github import GitHubStandIn

TERMS = Path(__file__).parents[1] / "documents/terms.docx"
LOW_CAP = """\
### [high] The cap is too low
Quote: Liability is capped.
Why: One lost order costs more.
"""


@pytest.mark.parametrize(
    ("form", "fields"),
    [
        ("summary", ("id", "title")),
        ("md", ("id", "title", "quote", "why", "fix")),
        ("html", ("id", "title", "quote", "why", "fix")),
    ],
)
def test_a_report_for_people_carries_every_finding_and_the_failure(rig, form, fields):
    restore(rig)
    ran = rig.run("report", FINISHED, "--format", form)
    assert ran.code == 0, ran.output
    text = html.unescape(re.sub(r"<[^>]*>", "", ran.stdout))
    for finding in load("review")["json"]["findings"]:
        assert finding["severity"] in text.lower()
        for field in fields:
            assert finding[field] in text
    for fact in ("shop.py:2", "shop.py:6", "2 of 3", "spent", "quota"):
        assert fact in text


def test_sarif(rig):
    restore(rig)
    sarif = rig.run("report", FINISHED, "--format", "sarif").json
    assert sarif["version"] == "2.1.0"
    assert "The name goes into the SQL text" in sarif["runs"][0]["results"][0]["message"]["text"]
    assert_as_released("sarif", sarif, varying=["text", "version"])


def test_a_pull_request_review_has_the_released_places_and_marks(rig):
    seat_the_panel(rig)
    with GitHubStandIn("made-up-token") as hub:
        rig.env |= hub.env
        pull = hub.add_pull("acme/shop", 7, {"shop.py": (None, SHOP)})
        rig.run("review", "--pr", "acme/shop#7")
        folder = rig.round().rename(rig.work / "reviews" / FINISHED)  # one mark hashes the round's name
        payload = rig.run("report", folder, "--format", "github").json
        assert rig.run("report", folder, "--format", "github", "--post").code == 0

    assert [posted["body"] for posted in pull.reviews] == [payload["body"]]
    assert "Nothing tests this module" in payload["body"]
    assert "The name goes into the SQL text" in payload["comments"][0]["body"]
    for part in (payload, *payload["comments"]):
        part["body"] = part["body"][part["body"].rindex("<!--") :]
    assert_as_released("pull_review", payload)


def test_a_word_copy_has_the_finding_as_a_comment_on_its_quote(rig, vendor):
    shutil.copy(TERMS, rig.work)
    rig.channels(alpha=rig.api("alpha"))
    vendor.script("alpha", answer(LOW_CAP))
    rig.run("review", "terms.docx")
    assert rig.run("report", "--format", "docx", "--output", "commented.docx").code == 0

    with zipfile.ZipFile(rig.work / "commented.docx") as copy:
        comments, document = (copy.read(f"word/{part}.xml").decode() for part in ("comments", "document"))
    [ours] = [each for each in comments.split("<w:comment ") if "The cap is too low" in each]
    assert 'w:author="manyeyes"' in ours and "One lost order costs more." in ours
    number = re.search(r'w:id="(\d+)"', ours)[1]
    anchored = re.search(f'RangeStart w:id="{number}"/>(.*)<w:commentRangeEnd w:id="{number}"', document)[1]
    assert re.sub(r"<[^>]*>", "", anchored).startswith("Liability is capped")
