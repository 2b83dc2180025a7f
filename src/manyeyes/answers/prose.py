"""Whether prose says that nothing was found, and no more. In doubt, it does not."""

import re
from itertools import dropwhile

from manyeyes.answers.all_clear import NOTHING_FOUND, clauses, is_all_clear
from manyeyes.core.patterns import lazy

LONGEST = 20_000
_CONTRAST = lazy(
    r"\b(?:but|however|except|although|though|apart from|aside from|other than|besides|otherwise|unless|beyond"
    r"|pero|salvo|excepto|sin embargo|mais|sauf|cependant|aber|jedoch|ausser|mas|porém|ma|però|tranne"
    r"|maar|но|однако|кроме)\b"
    r"|但|不过|除了|ただし|しかし|以外|ですが|せんが|하지만|지만"
)
_TROUBLE = lazy(
    r"\b(?:bugs?|issues?|problems?|flaws?|defects?|wrong\w*|incorrect\w*|broken|breaks?|crash\w*|leak\w*|fails?|missing"
    r"|off.by.one|race|overflow\w*|injection|vulnerab\w+|unsafe|insecure|unchecked|unhandled|undefined|deadlock\w*"
    r"|contradict\w*|inconsisten\w+|ambiguous|unclear|typo|lacks?|loses?|drops|skips|ignores|forgets|should|must"
    r"|needs? to|consider|never (?:closed|released|checked|called)|(?:is|are|does)(?: not|n't)|critical(?!:)"
    r"|only (?:read|reviewed)"
    r"|problemas?|problèmes?|fehler|fehlt|falta|manque|erreurs?|ошибк\w+|проблем\w*)\b|问题|错误|問題"
)
_DENIED = lazy(r"\b(?:no|nor|without|free of|prevents?|avoids?|against|(?:checked|looked|reviewed)\b.{0,80} for)\b")
_REASSURING = lazy(
    r"\b(?:i|no|none|0|correct\w*|proper\w*|safe\w*|sound|fine|good|well|clean\w*|clear\w*|consistent\w*"
    r"|solid|ready|simple"
    r"|straightforward|expected|intended|appropriate\w*|reviewed|checked|handle[sd]|validate[sd]|thanks?|let me know"
    r"|tokens?|bien|korrekt|corret\w+|коррект\w+)\b|正确|正し"
)
_SENTENCE_END = lazy(r"[.!?](?!\w)|[\n。！？]")
_OUR_PHRASE = lazy(r"^[^\w\n]{0,9}no findings(?:[.*_`]|$)", re.IGNORECASE | re.MULTILINE)


def says_clean(prose: str) -> bool:
    if len(prose) > LONGEST:
        return False
    exact, said = bool(_OUR_PHRASE.search(prose)), False
    for sentence in _SENTENCE_END.split(prose):
        if describes_problem(sentence):
            return False
        parts = clauses(sentence)
        if any(map(is_all_clear, parts)):
            said = True
            parts = list(dropwhile(lambda part: not is_all_clear(part), parts))
        parts = [part for part in parts if not is_all_clear(part)]
        if said and parts and not exact and not any(map(_REASSURING.search, parts)):
            return False  # after a loose all-clear, a remark that we cannot place may be a finding
    return said


def describes_problem(sentence: str) -> bool:
    denied = False  # "no leaks, races or crashes" is one denial
    for clause in clauses(sentence):
        if _CONTRAST.search(clause):
            return True
        if clear := NOTHING_FOUND.search(clause):
            clause = clause[: clear.start()] + " " + "".join(clause[clear.end() :].partition(":")[1:])
        denied = bool(_DENIED.search(clause)) or (denied and len(clause.split()) <= 4)
        if not denied and _TROUBLE.search(clause):
            return True
    return False
