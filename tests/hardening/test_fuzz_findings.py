"""Whatever an answer holds, it is checked, parsed, located and merged, and garbage is never clean."""

from fuzzing import ODD_WORDS, assert_writable, damaged_json, damaged_text, dumps, examples
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec import to_builtins

from manyeyes.answers.check import check_answer
from manyeyes.answers.parse import parse_answer
from manyeyes.core.marker import MARKER
from manyeyes.core.severity import SEVERITIES
from manyeyes.documents.material import Material, Piece
from manyeyes.findings.merge import merged_findings
from manyeyes.testing.standin import CLEAN_REVIEW, GOOD_REVIEW, SAMPLE_CODE

MATERIAL = Material("m", (Piece("users.py", SAMPLE_CODE), Piece("empty.py", "")))
PROMPT = f"Review this, and end with {MARKER}.\n{MATERIAL.render()}"
LOOSE = "1. **High:** Injection\n- File: `users.py`, lines 1-2\n- Quote:\n```py\ndef find_user(db, ... name)\n```\n"
ITEM = {"severity": "high", "title": "Injection", "file": "users.py", "line": 2, "quote": "db.execute(", "why": "Bad."}
WORDS = ("```", "<think>", "</think>", "### [low] ", "Quote: ", "Where: ", "## UNASKED", "...", MARKER, "<tool_call>")
answers = damaged_text(GOOD_REVIEW, CLEAN_REVIEW, LOOSE, PROMPT, dumps([ITEM]), words=WORDS) | damaged_json(
    {"findings": [ITEM, ITEM], "unasked": "a b", "summary": "a b"}
).map(dumps)


def merged(texts, material=MATERIAL, cut_off=False):
    parsed = [parse_answer(text, f"c{number}", cut_off=cut_off) for number, text in enumerate(texts)]
    findings = merged_findings([(answer, answer.channel) for answer in parsed], material)
    assert_writable(to_builtins([parsed, findings]))
    assert not any(answer.clean and answer.claims for answer in parsed)
    assert bool(findings) == any(answer.claims for answer in parsed)
    assert len({finding.id for finding in findings}) == len(findings)
    assert all(finding.severity in SEVERITIES for finding in findings)
    return parsed


@examples(200)
@given(answers, st.booleans())
def test_nothing_counts_without_words_and_the_marker(text, review):
    checked = check_answer(text, prompt=PROMPT, marker=MARKER, review=review)
    assert_writable(checked)
    assert checked.fault or (checked.text.strip() and MARKER.casefold() in text.casefold())


@examples(250)
@given(st.lists(answers, min_size=1, max_size=3), st.just(SAMPLE_CODE) | damaged_text(SAMPLE_CODE), st.booleans())
def test_any_answers_can_be_merged(texts, code, cut_off):
    assert len(merged(texts, Material("m", (Piece("users.py", code),)), cut_off)) == len(texts)


@examples(200)
@given(st.lists(st.sampled_from([*ODD_WORDS, *WORDS, "[]", "{}", "null"]), max_size=6).map("".join))
@example("[] [1]")
def test_garbage_is_not_clean(text):
    assert not parse_answer(f"{text}\n{MARKER}", "a").clean or "[]" in "".join(text.split())


@examples(150)
@given(damaged_json({"findings": [ITEM]}))
@example({"findings": [], "issues": [ITEM]})
@example({"findings": [], "review": {"findings": [ITEM]}})
def test_json_that_still_holds_a_finding_is_not_clean(document):
    for text in (dumps(document), "[]\n" + dumps(document), '{"findings": []}\n' + dumps(document)):
        assert not (merged([text])[0].clean and dumps(ITEM) in text)
