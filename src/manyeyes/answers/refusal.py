"""Recognises an answer that declines, or whose author never saw the material."""

import re

from manyeyes.answers.all_clear import NOTHING_FOUND
from manyeyes.answers.clauses import clauses
from manyeyes.answers.fields import read_fields
from manyeyes.answers.outline import Block, joined_text, of_kind
from manyeyes.answers.refusal_phrases import DECLINES, GOES_ON, IS_UNABLE, LEFT_SOME_UNREAD, SAW_NO_MATERIAL
from manyeyes.core.patterns import lazy

_LONG_CHARS = 1200  # in prose longer than this, only the opening can make a refusal
_OPENING_CHARS = 300

# Words that the reviewer only quotes. The material itself may well say "I cannot help with that".
_QUOTED = lazy(
    r"```[^`]{0,4000}+```"  # a fenced passage
    r"|`[^`\n]{1,400}+`"  # inline code
    r"|\"[^\"\n]{1,400}+\"|[“„][^“”„\n]{1,400}+[”“]|«[^«»\n]{1,400}+»|「[^「」\n]{1,400}+」"
    r"|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,400}+['’]"  # single quotes, which may hold an apostrophe
    r"|^ {0,3}>.*",  # a block quote
    re.MULTILINE,
)
_QUOTED_FILE_NAME = lazy(r".[\w/.-]+\.\w+.")
_FINDING_KEY = lazy(r'"(?:severity|title|quote)"')
_FIRST_PERSON = lazy(r"\bi\b")
_NO_QUOTE = ("", "n/a", "none")


def is_refusal(blocks: list[Block]) -> bool:
    """Whether an answer to a request for a review is no review."""
    findings = of_kind(blocks, "finding")
    if findings:
        return len(findings) == 1 and _is_refusal_as_finding(findings[0])

    prose = joined_text(of_kind(blocks, "prose"))
    said = _own_clauses(prose)
    if _matches_any(LEFT_SOME_UNREAD, said) and _matches_any(NOTHING_FOUND, said):
        return True
    if len(prose) <= _LONG_CHARS:
        return any(_refuses(clause) for clause in said)

    opening = _own_clauses(prose[:_LONG_CHARS], limit=_OPENING_CHARS)
    if _matches_any(GOES_ON, opening):
        return False
    return any(_plainly_refuses(clause) for clause in opening)


def is_outright_refusal(text: str) -> bool:
    """The test for the answer to a question, where "I cannot tell" is an answer."""
    if len(text) > _OPENING_CHARS:
        return False
    said = _own_clauses(text)
    # The "but" of "I'm sorry, but I can't" comes in the second clause, so only a later one shows that it goes on.
    return _matches_any(DECLINES, said[:3]) and not _matches_any(GOES_ON, said[2:])


def _is_refusal_as_finding(finding: Block) -> bool:
    """Some reviewers keep to the format even when they refuse: "### [low] Unable to access the file"."""
    if len(finding.text) > _LONG_CHARS:
        return False
    fields = read_fields(finding.text)
    title = _own_clauses(finding.title)
    body = _own_clauses(f"{fields.unlabelled}\n{fields.why}")
    admits_it = _refuses_in_first_person(title + body)

    quote = fields.quote.strip("`\"'()-—. ").casefold()
    if quote in _NO_QUOTE:
        return admits_it or (len(title) == 1 and _refuses(title[0]))
    # A quote suggests that the material was read, so the title and an admission must agree.
    return admits_it and bool(title) and _refuses(title[0])


def _refuses_in_first_person(said: list[str]) -> bool:
    return any(_FIRST_PERSON.search(clause) and _plainly_refuses(clause) for clause in said)


def _refuses(clause: str) -> bool:
    if _plainly_refuses(clause):
        return True
    return bool(IS_UNABLE.search(clause)) and not NOTHING_FOUND.search(clause)


def _plainly_refuses(clause: str) -> bool:
    return bool(DECLINES.search(clause) or SAW_NO_MATERIAL.search(clause))


def _matches_any(pattern: re.Pattern[str], said: list[str]) -> bool:
    return any(pattern.search(clause) for clause in said)


def _own_clauses(text: str, limit: int = _LONG_CHARS) -> list[str]:
    """The clauses that are the reviewer's own speech, within its first `limit` characters."""
    is_json = text.lstrip().startswith(("{", "[{"))
    if is_json and not _FINDING_KEY.search(text):
        text = text.replace('"', "\n")  # the strings of JSON without a finding are speech, not quotes

    speech = _QUOTED.sub(_in_place_of_quote, text)
    if not speech.strip():  # the whole answer stands in quotes
        speech = text.strip('"“”> ')
    return clauses(speech[:limit])


def _in_place_of_quote(quoted: re.Match[str]) -> str:
    """A file's name becomes "file", so that "I could not read `a.py`" keeps its meaning."""
    if _QUOTED_FILE_NAME.fullmatch(quoted[0]):
        return " file "
    return " "
