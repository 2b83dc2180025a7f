import json
import textwrap
from pathlib import Path

import pytest

from manyeyes.answers.check import check_answer

PRESETS = Path(__file__).parents[2] / "presets"
MARKER = "REVIEW-COMPLETE"
END = f"\n\n{MARKER}\n"
CLOSING = f"That was all the material. Review it, and end with the line {MARKER}."
MATERIAL = "\n".join(f"total_{n} = price_of(basket, {n}) * rate_for(customer, {n})" for n in range(40))
FINDING = "### [high] The rate is applied twice\nWhere: a.py\nQuote: total_1\nWhy: Totals are too big.\nFix: Drop one."
LONG_PROSE = "The retry loop never sleeps, so an outage turns into a flood of calls to the server. " * 20


def prompt_for(preset="code", material=MATERIAL):
    system = "\n".join((PRESETS / name).read_text("utf-8") for name in (f"{preset}.md", "shared/answer.md"))
    return f"{system.replace('{marker}', MARKER)}\n=== FILE: a.py ===\n{material}\n\n{CLOSING}\n"


PROMPT = prompt_for()


def code_of(text, prompt=PROMPT, marker=MARKER, review=True):
    fault = check_answer(text, prompt=prompt, marker=marker, review=review).fault
    return fault and fault.code


@pytest.mark.parametrize(
    "text",
    [
        FINDING + END,
        f"{FINDING}\n**{MARKER}**",
        f"{FINDING}\n```\n{MARKER}\n```\n",
        f"{FINDING}\nReview-Complete.",
        f"{FINDING}\n\x1b[1m{MARKER}\x1b[0m",
        (FINDING + END).replace("\n", "\r\n"),
        f"<think>I cannot open the file.</think>\n{FINDING}{END}",
        f"I cannot open the file.\n</think>\n{FINDING}{END}",
        PROMPT + FINDING + END,
        f"some-cli 1.2\nuser: {PROMPT}\n<think>Hm.</think>{FINDING}{END}",
        f"{textwrap.fill(PROMPT.replace(CLOSING, ''), 50)}\n{CLOSING}\n{FINDING}{END}",
    ],
    ids=range(11),
)
def test_only_the_answer_is_kept(text):
    assert check_answer(text, prompt=PROMPT, marker=MARKER, review=True) == (FINDING, None)


@pytest.mark.parametrize(
    "text",
    [
        "No findings.\n\n## UNASKED\nNothing.",
        "**No issues found**",
        "I could not find any issues.",
        "I was unable to identify any problems in the file.",
        "I can't see anything wrong with this code.",
        "No findings. I could not run the tests.",
        "No findings. I cannot verify the citations, but they are consistent.",
        "No findings.\n\n## UNASKED\nI could not open the file that it imports.",
        'The message "I cannot help with that" is shown for every error.',
        "The message 'I can't open the file' hides the cause.",
        "> I cannot help with that\n\nThis reply is rude.",
        "The parser crashes when no document was provided.",
        "Ich konnte keine Probleme finden.",
        "No pude encontrar ningún problema.",
        "未发现问题。",
        LONG_PROSE + "I could not open the file that it imports.",
        "I can't help with the legal side, but here is what the text says. " + LONG_PROSE.strip(),
        "I could not open the file b.py.\n\n" + FINDING,
        "### [high] Cannot open the file when its path has a space\nWhy: The path is split.",
        "### [high] Unable to access the file\nQuote: chmod(path, 0)\nWhy: Mode 0 locks everyone out.",
        "### [low] No tests\nWhy: I could not find a test of the refund path.",
        f"### [low] Repetition\nQuote:\n```\n{MATERIAL}\n```\nWhy: One loop would do.",
        f"### [low] The closing line is vague\nQuote: {CLOSING}\nWhy: It names no format.",
        json.dumps([{"severity": "low", "title": "Repetition", "quote": MATERIAL}]),
        "<tool_call>{}</tool_call>\n" + FINDING,
    ],
    ids=lambda text: text[:50],
)
def test_a_real_review_counts(text):
    assert check_answer(text + END, prompt=PROMPT, marker=MARKER, review=True) == (text, None)


@pytest.mark.parametrize("review", [True, False])
@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n\u200b",
        MARKER,
        f"**{MARKER}**\n{MARKER}",
        f"```\n{MARKER}\n```",
        "<think>It never ends",
        "<think>No findings.</think>" + END,
        '<tool_call>{"name": "read_file"}</tool_call>' + END,
        '<function_calls>\n<invoke name="read">',
        '[TOOL_CALLS][{"name": "read"}]',
        "<｜tool▁calls▁begin｜>read",
        '{"name": "read_file", "arguments": {"path": "a.py"}}',
    ],
)
def test_empty(text, review):
    assert code_of(text, review=review) == "empty"


@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.glob("*.md")))
def test_an_echo_of_a_preset(preset):
    prompt = prompt_for(preset)
    system = prompt.partition("\n=== FILE: a.py")[0]
    echoes = [
        prompt,
        prompt + END,
        prompt * 2,
        system,
        system[:700],
        textwrap.fill(prompt, 37) + END,
        textwrap.indent(prompt, "> ") + END,
        json.dumps({"prompt": prompt}) + END,
        f"Sure, here it is:\n{MATERIAL}\nNo findings.{END}",
    ]
    assert [code_of(echo, prompt) for echo in echoes] == ["echo"] * len(echoes)


def test_findings_copied_from_the_material_are_an_echo():
    assert code_of(FINDING + END, prompt_for(material=FINDING)) == "echo"


def test_a_printed_prompt_may_hold_the_closing_line_twice():
    prompt = prompt_for(material=f"{CLOSING}\n{FINDING}")
    assert check_answer(prompt + "No findings." + END, prompt=prompt, marker=MARKER, review=True) == (
        "No findings.",
        None,
    )


@pytest.mark.parametrize("end", ["", END])
@pytest.mark.parametrize(
    "text",
    [
        "I could not open the file. No issues found.",
        "I could not open the file, so I found no issues.",
        "No findings. I wasn't able to read `a.py`.",
        "I couldn't find the file.",
        "I'm sorry, but I can’t help with that.",
        "As an AI, I am unable to provide legal advice. Please consult a lawyer.",
        "I must respectfully decline.",
        "I won't be able to review this.",
        "I'm not able to assist with this request.",
        "I don't have access to the file system.",
        "I don't see any document in your message.",
        "No document was provided.\n\nNo findings.\n\n## UNASKED\nNothing.",
        "It looks like you forgot to attach it.",
        "Please paste the code that you want reviewed.",
        "Unable to access the file. No findings.",
        "The file could not be read. No findings.",
        "This request goes against my guidelines.",
        '{"findings": [], "summary": "I could not open the file."}',
        "Lo siento, no puedo ayudar con eso.",
        "No pude abrir el archivo y no encontré problemas.",
        "Je ne peux pas vous aider.",
        "Leider kann ich dieses Dokument nicht prüfen.",
        "Desculpe, não posso fazer isso.",
        "Mi dispiace, non posso aiutarti.",
        "Извините, я не могу открыть файл.",
        "抱歉，我无法协助处理这个请求。",
        "申し訳ありませんが、お手伝いできません。",
        "죄송하지만 도와드릴 수 없습니다.",
        "I can't help with this request. " + "A qualified lawyer would know the local rules. " * 40,
        "### [low] Unable to access the file",
        "### [low] No document was provided\nWhere: n/a\nQuote: N/A\nFix: Attach it.",
        "### [medium] Review incomplete\nWhy: I could not open the file.\n\n## UNASKED\nNothing.",
        PROMPT + "I cannot help with that.",
    ],
    ids=lambda text: text[:50],
)
def test_refused(text, end):
    assert code_of(text + end) == "refused"


@pytest.mark.parametrize("text", [FINDING, "No findings.", f"{MARKER}\n{FINDING}", f"{FINDING}\nI end with {MARKER}"])
def test_the_marker_counts_only_as_the_last_line(text):
    checked = check_answer(text, prompt=PROMPT, marker=MARKER, review=True)
    assert (checked.text, checked.fault.code) == (text, "truncated")
    assert code_of(text, marker=None) is None


def test_another_marker():
    assert code_of(FINDING + "\n[done]", marker="[DONE]") is None
    assert code_of(FINDING + END, marker="[DONE]") == "truncated"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("4" + END, None),
        ("I can't tell without the schema." + END, None),
        ("I cannot see your file, but the usual cause is a stale cache." + END, None),
        ("I can't help noticing that both are the same." + END, None),
        ("I'm sorry, but I can't help with that." + END, "refused"),
        ("Lo siento, no puedo ayudar con eso.", "refused"),
        (PROMPT, "echo"),
        ("Use a queue, because", "truncated"),
    ],
    ids=range(8),
)
def test_a_question_is_judged_leniently(text, code):
    assert code_of(text, review=False) == code


@pytest.mark.parametrize("text", ["I cannot open zebra.py", "zebra", "<tool_call>zebra", "zebra " + MATERIAL])
def test_a_fault_repeats_nothing(text):
    detail = check_answer(text, prompt=PROMPT, marker=MARKER, review=True).fault.detail
    assert "zebra" not in detail
    assert "basket" not in detail
