"""The embedded worker, with a scripted model and no network."""

import json
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from manyeyes.answers.parse import parse_answer
from manyeyes.embedded import answer_format, fetch, model, prompts, sections, worker
from manyeyes.embedded.events import WorkerError

CODE = "=== FILE: a.py ===\nimport os\n\n\ndef f(x):\n    return 1 / x\n\n\ndef g(p):\n    os.system(p)\n"
NOTHING = model.GeneratedText(answer_format.NO_PROBLEM, True)


class Scripted(model.Model):
    def __init__(self, replies):
        self.replies = list(replies)
        self.runner = SimpleNamespace(tokenize_text=lambda text, *_: text.split())
        self.context_tokens, self.input_tokens, self.output_tokens = model.CONTEXT_TOKENS, 0, 0

    def generate(self, messages, max_tokens, grammar=None):
        self.check_fits(messages, max_tokens)
        return self.replies.pop(0)


def found(quote, problem, severity="low"):
    finding = answer_format.SectionFinding(
        quote=quote, problem=problem, title="A  title", fix="Mend it.", severity=severity
    )
    return model.GeneratedText(answer_format.write_answer([finding]), True)


@pytest.fixture
def serve(monkeypatch):
    def run(*replies, **request):
        def locate(name, emit):
            if name.startswith("gone/"):
                raise WorkerError("network", "could not be fetched: 404")

        monkeypatch.setattr(model, "locate", locate)
        monkeypatch.setattr(model, "Model", lambda folder, emit: Scripted(replies))
        monkeypatch.setattr(worker, "find_spec", lambda name: object())
        events = []
        defaults = {"models": ["org/small"], "task": "review", "preset": "code", "material": CODE, "marker": "DONE"}
        worker.serve(json.dumps(defaults | request).encode(), events.append)
        return {event["type"]: event for event in events}

    return run


def test_findings_are_rendered_worst_first_and_end_with_the_marker(serve):
    events = serve(found("return 1 / x", "Zero crashes."), found("os.system(p)", "Runs anything.", "high"))
    text = events["text"]["text"]
    assert text.startswith("### [high] A title\nWhere: a.py\nQuote: os.system(p)\nWhy: Runs anything.\nFix: Mend it.")
    assert "### [low]" in text
    assert text.endswith("\nDONE\n")
    assert "## UNASKED" in text
    assert "end" in events


def test_the_review_parses_like_any_other(serve):
    events = serve(found("return 1 / x", "Zero crashes."), NOTHING, marker="REVIEW-COMPLETE")
    answer = parse_answer(events["text"]["text"], "embedded")
    assert [(finding.severity, finding.quote) for finding in answer.claims] == [("low", "return 1 / x")]
    assert "2 separate sections" in answer.unasked


def test_a_repeated_finding_appears_once(serve):
    repeat = found("return 1 / x", "Zero crashes.")
    twice = model.GeneratedText(repeat.text.removesuffix(answer_format.END) + repeat.text, True)
    assert serve(twice, NOTHING)["text"]["text"].count("###") == 1


def test_the_same_fault_in_two_functions_appears_twice(serve):
    events = serve(found("return 1 / x", "Input is unchecked."), found("os.system(p)", "Input is unchecked."))
    assert events["text"]["text"].count("###") == 2


def test_a_finding_copied_from_the_example_is_dropped(serve):
    copied = found("return 1 / x", prompts.CODE_EXAMPLES[0].findings[0].problem)
    assert serve(copied, NOTHING)["text"]["text"].startswith("No findings.")


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        ('"two pounds" is not "3 pounds".', "Quote: The fee is two pounds (£3)."),
        ("The start has no date.", "Quote: Work starts soon."),
        ('"six weeks" is not "a month".', "No findings."),
    ],
)
def test_a_finding_in_prose_follows_the_phrases_that_it_cites(serve, problem, expected):
    material = "=== FILE: a.md ===\nWork starts soon. The fee is two pounds (£3)."
    assert expected in serve(found("Work starts soon.", problem), material=material)["text"]["text"]


def test_a_cut_off_review_keeps_its_findings_but_gets_no_marker(serve):
    events = serve(found("return 1 / x", "Zero crashes."), model.GeneratedText("Problem: It", False))
    assert "Zero crashes." in events["text"]["text"]
    assert "DONE" not in events["text"]["text"]
    assert events["error"]["code"] == "truncated"


def test_ask_gives_a_plain_answer(serve):
    assert (
        serve(model.GeneratedText("Paris.", True), task="ask", question="Capital?")["text"]["text"]
        == "Paris.\n\nDONE\n"
    )


@pytest.mark.parametrize("words", [5_000, 50_000])
@pytest.mark.parametrize(("task", "field"), [("ask", "material"), ("review", "question")])
def test_what_cannot_be_cut_to_fit_is_refused(serve, task, field, words):
    events = serve(task=task, **{field: "word " * words})
    assert events["error"]["code"] == "too_long"
    assert "text" not in events


@pytest.mark.parametrize("path", ["a.md", "a.py"])
@pytest.mark.parametrize("gap", ["\n\n", "\n", "\r\n", ". ", " ", ""])
def test_the_model_is_shown_every_character_of_long_material(serve, monkeypatch, path, gap):
    shown = []

    def generate(self, messages, max_tokens, grammar):
        self.check_fits(messages, max_tokens)
        shown.append(messages[-1]["content"])
        return NOTHING

    monkeypatch.setattr(Scripted, "generate", generate)
    monkeypatch.setattr(Scripted, "count_tokens", lambda self, messages: len(messages[-1]["content"].encode()))
    text = gap.join(f"語{number}" for number in range(9000))
    events = serve(material=f"=== FILE: {path} ===\n{text}")
    assert "".join("".join(shown).split()) == "".join(text.split())
    assert f"read in {len(shown)} separate sections" in events["text"]["text"]
    assert "end" in events


def test_blank_material_does_not_pass_for_reviewed(serve):
    events = serve(material="=== FILE: a.py ===\n \n")
    assert events["error"]["code"] == "empty"
    assert "text" not in events


def test_only_a_real_line_can_be_quoted():
    line = r'rows[0] = f"{a}\n" + (b * c) ** 2 | d  # costs $1?'
    pattern = answer_format.answer_grammar(sections.Section("a.py", f"def f():\n    {line}", is_code=True))
    answer = "Problem: It is wrong.\nQuote: {}\nTitle: A title\nFix: Mend it.\nSeverity: low\nEnd"
    assert re.fullmatch(pattern, answer.format(line))
    assert not re.fullmatch(pattern, answer.format(line.replace("[0]", "0")))


def test_the_next_model_is_used_when_the_first_cannot_be_fetched(serve):
    events = serve(NOTHING, NOTHING, models=["gone/first", "org/second"])
    assert events["model"]["model"] == "org/second"
    assert "gone/first could not be fetched" in events["note"]["text"]


def test_every_failure_is_named_when_no_model_can_be_fetched(serve):
    error = serve(models=["gone/first", "gone/second"])["error"]
    assert error["code"] == "network"
    assert "gone/first" in error["detail"]
    assert "gone/second" in error["detail"]


def test_code_is_split_by_function_and_prose_is_kept_whole():
    parts = sections.split_material(CODE + "=== FILE: b.md ===\n# One\n\n# Two\n", "code")
    assert [(part.path, answer_format.quotable_pieces(part)) for part in parts] == [
        ("a.py", ["import os", "def f(x):", "return 1 / x"]),
        ("a.py", ["def g(p):", "os.system(p)"]),
        ("b.md", ["# One", "# Two"]),
    ]


def test_a_half_downloaded_model_is_not_taken_for_a_whole_one(tmp_path):
    for name in (*fetch.REQUIRED_FILES, "one.safetensors"):
        (tmp_path / name).touch()
    index = {"weight_map": {"a": "one.safetensors", "b": "two.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    assert not fetch.is_complete(tmp_path)
    (tmp_path / "two.safetensors").touch()
    assert fetch.locate(str(tmp_path), print) == tmp_path


def test_a_download_that_would_fill_the_disk_is_refused(tmp_path):
    with pytest.raises(WorkerError, match="GB is free"):
        fetch.check_space(tmp_path, 10**18)


def test_the_process_reports_a_bad_request_as_one_json_line():
    done = subprocess.run([sys.executable, "-m", "manyeyes.embedded"], input=b"{", capture_output=True, check=False)
    assert json.loads(done.stdout)["code"] == "vendor_error"
    assert done.returncode == 1
