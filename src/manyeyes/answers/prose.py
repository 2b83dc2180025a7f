"""Reads the prose outside an answer's findings: whether it is an all-clear, and which remarks are worth showing."""

import re

from manyeyes.answers.all_clear import NOTHING_FOUND, is_all_clear
from manyeyes.answers.clauses import clauses
from manyeyes.core.patterns import lazy

_LONGEST_ALL_CLEAR = 20_000  # characters
_REMARK_CHARS = 70  # a shorter line that names no problem is a banner or a greeting
_LIST_ITEM_WORDS = 4  # a clause this short goes on with the list in the clause before it

_SENTENCE_END = lazy(r"[.!?](?!\w)|[\n。！？]")

# "No findings." at the start of a line, which is what our prompt asks for.
_REQUESTED_PHRASE = lazy(r"^[^\w\n]{0,9}no findings(?:[.*_`]|$)", re.IGNORECASE | re.MULTILINE)

# A word that brings in an exception, as in "no issues, but ...".
_CONTRAST = lazy(
    r"\b(?:but|however|except|although|though|apart from|aside from|other than|besides|otherwise|unless|beyond"
    r"|pero|salvo|excepto|sin embargo|mais|sauf|cependant|aber|jedoch|ausser|mas|porém|ma|però|tranne"
    r"|maar|но|однако|кроме)\b"
    r"|但|不过|除了|ただし|しかし|以外|ですが|せんが|하지만|지만"
)

# A word that suggests that something is wrong.
_DEFECT = (
    r"bugs?|issues?|problems?|flaws?|defects?|wrong\w*|incorrect\w*|broken|breaks?|crash\w*|leak\w*|fails?|missing"
    r"|off.by.one|race|overflow\w*|injection|vulnerab\w+|unsafe|insecure|unchecked|unhandled|undefined|deadlock\w*"
    r"|contradict\w*|inconsisten\w+|ambiguous|unclear|typo|lacks?|loses?|drops|skips|ignores|forgets"
)
_ADVICE = r"should|must|needs? to|consider"
_COMPLAINT = r"never (?:closed|released|checked|called)|(?:is|are|does)(?: not|n't)|critical(?!:)"
_PARTIAL_REVIEW = r"only (?:read|reviewed)"
_DEFECT_IN_OTHER_LANGUAGES = r"problemas?|problèmes?|fehler|fehlt|falta|manque|erreurs?|ошибк\w+|проблем\w*"
_TROUBLE = lazy(
    rf"\b(?:{_DEFECT}|{_ADVICE}|{_COMPLAINT}|{_PARTIAL_REVIEW}|{_DEFECT_IN_OTHER_LANGUAGES})\b|问题|错误|問題"
)

# Words that deny the trouble beside them, as in "free of leaks" or "I checked for races".
_DENIAL = lazy(r"\b(?:no|nor|without|free of|prevents?|avoids?|against|(?:checked|looked|reviewed)\b.{0,80} for)\b")

# A word that marks a remark as praise, as a report of what was checked, or as a sign-off.
_REASSURING = lazy(
    r"\b(?:i|no|none|0|correct\w*|proper\w*|safe\w*|sound|fine|good|well|clean\w*|clear\w*|consistent\w*"
    r"|solid|ready|simple|straightforward|expected|intended|appropriate\w*"
    r"|reviewed|checked|handle[sd]|validate[sd]|thanks?|let me know|tokens?"
    r"|bien|korrekt|corret\w+|коррект\w+)\b|正确|正し"
)


def says_clean(prose: str) -> bool:
    """Whether the prose says that nothing was found, and no more. In doubt, it does not."""
    if len(prose) > _LONGEST_ALL_CLEAR:
        return False

    has_requested_phrase = bool(_REQUESTED_PHRASE.search(prose))
    has_all_clear = False
    for sentence in _SENTENCE_END.split(prose):
        if _describes_problem(sentence):
            return False
        is_cleared_here, remarks = _split_at_all_clear(sentence)
        if is_cleared_here:
            has_all_clear = True
        # After a loosely worded all-clear, a remark that we cannot place may be a finding.
        if has_all_clear and not has_requested_phrase and _may_be_finding(remarks):
            return False
    return has_all_clear


def remarks_in(prose: str) -> str:
    """The prose without banners, greetings, bare headings and the all-clear itself."""
    kept = []
    for paragraph in prose.split("\n\n"):
        paragraph = paragraph.strip()
        lines = paragraph.split("\n")
        if any(_has_substance(line) for line in lines):
            kept.append(paragraph)
    return "\n\n".join(kept)


def _split_at_all_clear(sentence: str) -> tuple[bool, list[str]]:
    """Whether the sentence holds an all-clear, and its other clauses. Those that lead up to it are left out."""
    has_all_clear = False
    remarks = []
    for clause in clauses(sentence):
        if not is_all_clear(clause):
            remarks.append(clause)
        elif not has_all_clear:
            has_all_clear = True
            remarks.clear()
    return has_all_clear, remarks


def _may_be_finding(remarks: list[str]) -> bool:
    if not remarks:
        return False
    return not any(_REASSURING.search(remark) for remark in remarks)


def _has_substance(line: str) -> bool:
    if len(line) >= _REMARK_CHARS:
        return True
    is_heading = line.startswith("#") or line.rstrip("* ").endswith(":")
    if is_heading or not line.strip():
        return False
    if all(NOTHING_FOUND.search(clause) for clause in clauses(line)):
        return False
    return _describes_problem(line)


def _describes_problem(sentence: str) -> bool:
    is_denied = False
    for clause in clauses(sentence):
        if _CONTRAST.search(clause):
            return True

        clause = _without_nothing_found(clause)
        # "No leaks, races or crashes" is one denial, although it is cut into two clauses.
        continues_denial = is_denied and len(clause.split()) <= _LIST_ITEM_WORDS
        is_denied = continues_denial or bool(_DENIAL.search(clause))
        if not is_denied and _TROUBLE.search(clause):
            return True
    return False


def _without_nothing_found(clause: str) -> str:
    """Drops a phrase such as "no issues" and what follows it, except what a colon introduces."""
    phrase = NOTHING_FOUND.search(clause)
    if not phrase:
        return clause
    before = clause[: phrase.start()]
    _, colon, after_colon = clause[phrase.end() :].partition(":")
    return f"{before} {colon}{after_colon}"
