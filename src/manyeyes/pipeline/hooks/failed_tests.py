"""After a command: if it was a test run that failed, its output waits in the queue for a person to release it."""

import os
import re
from pathlib import Path

from manyeyes.core.fence import fenced
from manyeyes.core.lookup import Json, at, text_at
from manyeyes.core.places import repository_around
from manyeyes.pipeline.hooks.invocations import Invocation, invocations_in

TASK_TYPE = "code_review"
MOST_CHARACTERS = 12_000
_TEST_COMMAND = re.compile(
    r"(py\.?test|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats|prove|(run[-_]?)?tests?\.(sh|py))( |$)"
    r"|python (\S+ )*?(-m (pytest|unittest|tox|nox)|(\S*/)?(manage\.py test|run_?tests\.py|test_\w+\.py))( |$)"
    r"|(npm|pnpm|yarn|bun) (-\S+ (\S+ )?){0,3}((run|exec) )?(t|test(:\S+)?|jest|vitest)( |$)"
    r"|(go|cargo|deno|dotnet|swift|mix|dart|flutter|playwright|rails|zig|bazel|hatch) (\+\S+ )?(test|nextest)( |$)"
    r"|(make|just|rake|mvnw?|gradlew?|sbt) (\S+ )*?(\S*:)?(tests?|check|verify|spec)( |$)"
    r"|node (\S+ )*?--test( |$)"
)
_FAILURE = re.compile(
    r"^(FAILED|FAIL|--- FAIL:|not ok|test result: FAILED)(?!\w)|\b[1-9]\d* (failed|failing|failures?)\b|^\W*fail [1-9]",
    re.M,
)
_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_REQUEST = "A test command failed. Find the likely cause in the code, and say how to correct it."


def queue_failure(given: Json) -> Json:
    """The hook's reply, which is empty if nothing was queued."""
    command = text_at(given, "tool_input", "command")
    folder = text_at(given, "cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or str(Path.cwd())
    if not (output := _failed_output(given)) or not any(map(is_test, invocations_in(command, folder))):
        return {}
    from manyeyes.pipeline.hooks.redaction import redactor
    from manyeyes.state.queue import enqueue

    material = _cut(redactor().shareable(f"$ {command}\n{output}"))
    here = Path(folder).resolve()
    repo = repository_around(here) or here
    task, repeated = enqueue(TASK_TYPE, f"{_REQUEST}\n\n{fenced(material)}", repo=repo, hold=True, source="a hook")
    # For the user, not the model: the approval is not the model's to give.
    message = f"manyeyes holds this test failure for another model. To release it: manyeyes pipeline approve {task}"
    return {} if repeated else {"systemMessage": message}


def is_test(call: Invocation) -> bool:
    if call.name in ("sh", "bash") and call.args:
        return _TEST_COMMAND.match(call.args[0].rpartition("/")[2]) is not None
    return _TEST_COMMAND.match(" ".join([call.name, *call.args])) is not None


def _failed_output(given: Json) -> str:
    if given.get("is_interrupt") or at(given, "tool_response", "interrupted"):
        return ""
    if error := text_at(given, "error"):  # "Exit code N", then both streams
        return _COLOURS.sub("", error)
    output = _COLOURS.sub("", "\n".join(text_at(given, "tool_response", stream) for stream in ("stdout", "stderr")))
    return output.strip() if _FAILURE.search(output) else ""  # `pytest | tail` exits with 0


def _cut(text: str) -> str:
    """Most of the room goes to the end, where test runners sum up."""
    if len(text) <= MOST_CHARACTERS:
        return text
    head = MOST_CHARACTERS // 4
    return f"{text[:head]}\n[{len(text) - MOST_CHARACTERS:,} characters left out]\n{text[head - MOST_CHARACTERS :]}"
