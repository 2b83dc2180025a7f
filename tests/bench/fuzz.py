"""Two longer searches for faults in the parsers.

python tests/bench/fuzz.py growth                     # inputs whose time grows faster than their size
python tests/bench/fuzz.py stream -max_total_time=60  # atheris on stream, answer, diff or text
"""

import re
import sys
import tempfile
import time
from contextlib import nullcontext, suppress
from pathlib import Path

sys.path[:0] = [str(Path(__file__).parents[1] / folder) for folder in ("", "hardening")]
if sys.argv[1:] != ["growth"]:
    import atheris

with atheris.instrument_imports(include=["manyeyes"]) if "atheris" in sys.modules else nullcontext():
    import test_fuzz_documents as documents
    import test_fuzz_findings as findings
    import test_fuzz_replies as replies
    import test_fuzz_settings as settings

    from manyeyes.core.problems import StopError

SIZE = 6_000  # characters; a suspect is tried again at 4 and 16 times this
PUMPS = (*" \n\ta1`*\"'“[(<\\#.", "a ", ", ", "a/", "- ", "no ", ' "a', " #", '{"a":1}\n', "<think>", 'error.error="')


def answer(text):
    findings.judge(text, prompt=findings.PROMPT, marker=findings.MARKER, review=True)
    findings.merged([text, text])


def stream(data):
    for protocol in replies.PROTOCOLS:
        replies.over_http(protocol, data)


def route(text):
    with suppress(StopError):
        settings.parse_route(text)


def keys(text):
    with tempfile.TemporaryDirectory() as home, settings.pytest.MonkeyPatch.context() as patch, suppress(StopError):
        patch.setenv("MANYEYES_HOME", home)
        settings.write("keys.env", text)
        settings.Keys({}, settings.read_keys_file()).held()


def stderr(text):
    for name in ("agy", "kimi", "qwen", "opencode", "hermes", "gemini"):
        replies.from_program(name, [text] if name == "hermes" else [], text, 1)


def growth():
    """Repeats a short string at each kind of place in a sample."""
    targets = (
        (answer, '### [high] A\nWhere: users.py:2\nQuote: db "b"\nWhy: No.\n\nREVIEW-COMPLETE'),
        (answer, "No findings.\n\nREVIEW-COMPLETE"),
        (
            documents.read_as_diff,
            "diff --git a/x b/x\n" + documents.PLAIN + "Only in a: b\nBinary files a and b differ",
        ),
        (lambda text: documents.read("a.txt", text.encode("cp1252")), "café b"),
        (lambda text: replies.over_http("ollama", text.encode()), 'data: {"error": "a"}\n\n'),
        (lambda text: replies.errors.from_response(500, {}, text), "<p>model a</p>"),
        (stderr, 'message="stream error" providerID=a error.error="b"'),
        (route, "use a instead of b"),
        (keys, "A='b' # c\nB=d e"),
    )
    slow = tried = 0
    for parse, sample in targets:
        places = [0, *(found.end() for found in re.finditer(r"\S+", sample))]
        for at, pump in ((at, pump) for at in places for pump in PUMPS):
            tried += 1
            texts = (sample[:at] + pump * (SIZE * times // len(pump)) + sample[at:] for times in (1, 4, 16))
            if _is_quadratic(parse, texts):
                slow += 1
                print(f"{parse.__name__}: {pump!r} repeated after {sample[:at][-30:]!r}", flush=True)
    print(f"{slow} of {tried} inputs grow faster than their size")
    return bool(slow)


def _is_quadratic(parse, texts):
    before = None
    for text in texts:
        began = time.process_time()
        parse(text)
        seconds = time.process_time() - began
        if seconds < 0.01 or (before and seconds < 8 * before):
            return False
        if before and seconds > 0.5:
            break
        before = seconds
    return True


def search(name, options):
    check, samples = {
        "stream": (stream, [replies.stream_of(each, replies.events_of(each)) for each in replies.PROTOCOLS]),
        "answer": (lambda data: answer(_text(data)), [findings.GOOD_REVIEW.encode(), findings.LOOSE.encode()]),
        "diff": (lambda data: documents.read_as_diff(_text(data)), [documents.DIFF.encode(), documents.MERGE.encode()]),
        "text": (
            lambda data: documents.read("a.txt", data),
            [documents.PROSE.format(each).encode(each, "replace") for each in documents.ENCODINGS],
        ),
    }[name]
    corpus = Path(tempfile.mkdtemp(prefix="fuzz-"))
    for number, sample in enumerate(samples):
        (corpus / str(number)).write_bytes(sample)
    atheris.Setup([sys.argv[0], str(corpus), "-seed=1", f"-artifact_prefix={corpus}/", *options], check)
    atheris.Fuzz()


def _text(data):
    return data.decode("utf-8", "replace")


if __name__ == "__main__":
    sys.exit(growth() if sys.argv[1] == "growth" else search(sys.argv[1], sys.argv[2:]))
