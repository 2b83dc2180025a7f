"""Decides from its content alone whether an answer counts. No detail repeats a word of it."""

import re
from typing import NamedTuple

from manyeyes.answers.echo import after_prompt, copied_share
from manyeyes.answers.outline import outline
from manyeyes.answers.refusal import is_outright_refusal, is_refusal
from manyeyes.answers.thinking import without_thinking
from manyeyes.core.events import Fault
from manyeyes.core.marker import split_marker
from manyeyes.core.patterns import lazy

MOSTLY = 0.6
NEARLY_ALL = 0.85  # an answer to a question may well rework the question's text
_BLANK = " \t\r\n`~*_#-.\ufeff\u200b\x00"
_TOOL_CALL = lazy(
    r"<(?P<tag>(?:\w{1,20}:)?(?:tool_calls?|tool_use|tool_code|function_calls?|function|invoke))\b.*?(?:</(?P=tag)>|\Z)"
    r"|(?:<[|｜]{1,2}(?:tool|python_tag|DSML)|\[TOOL_CALLS\]|<\|channel\|>\w{1,20} to=).*"
    r"|```tool_(?:code|call).*?(?:```|\Z)"
    r'|\A(?:```json\s)?\[?\{\s*+"(?:tool_calls"|(?:name|tool)": ?"[\w.-]{1,80}",\s*+"(?:arguments|parameters|args)").*',
    re.DOTALL,
)
_ECHO = Fault("echo", "The answer repeats the prompt.")


class CheckedAnswer(NamedTuple):
    text: str
    fault: Fault | None


def check_answer(text: str, *, prompt: str, marker: str | None, review: bool) -> CheckedAnswer:
    """The answer without thinking, a printed prompt and the marker, and why it does not count."""
    text = without_thinking(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    prompt = prompt.replace("\r\n", "\n")
    rest = after_prompt(text, prompt)
    if rest is not None:
        text = without_thinking(rest)
    text, ended = split_marker(text, marker) if marker else (text, True)
    text = text.lstrip("\n")
    if not _holds_words(text, marker):
        return CheckedAnswer(text.strip(), _ECHO if rest is not None else Fault("empty", "The answer holds no text."))
    fault = _fault_of_content(text, prompt, review)
    if not fault and not ended:
        fault = Fault("truncated", f"The answer stops after {len(text):,} characters, without the end marker.")
    return CheckedAnswer(text, fault)


def _holds_words(text: str, marker: str | None) -> bool:
    return bool(text.replace(marker or "", "").strip(_BLANK))


def _fault_of_content(text: str, prompt: str, review: bool) -> Fault | None:
    if not _TOOL_CALL.sub("", text.strip()).strip(_BLANK):
        return Fault("empty", "The answer holds only a call to a tool.")
    blocks = outline(text)
    if copied_share(blocks, prompt) > (MOSTLY if review else NEARLY_ALL):
        return _ECHO
    if is_refusal(blocks) if review else is_outright_refusal(text):
        return Fault("refused", "The reviewer declined, or said that it could not read the material.")
    return None
