"""Reads the overseer's verdict: in any usual form, but only if it has one meaning."""

import re

_WORD = r"APPROVED?|REJECT(?:ED)?|NEEDS[-_ ]?REVISION"
_LABEL = r"(?:(?:my|the|final|overall|overseer(?:'s)?) ){0,2}(?:verdict|decision|result|status|conclusion|answer)"
_STATED = re.compile(
    rf"(?P<label>{_LABEL}(?: is)?\W{{1,6}}|I )?(?P<word>{_WORD})"
    r"(?P<rest>$|[\"'\])]*\s*(?:[:.,;!(—–]|- ).*| (?:because|since|as) .*|\W+$)",
    re.IGNORECASE,
)
_FENCED = re.compile(r"^ {0,3}(`{3,}|~{3,})[^\n]*\n(.*?)(?:^ {0,3}\1|\Z)", re.MULTILINE | re.DOTALL)
_JSON = re.compile(rf'"verdict":\s*"({_WORD})"', re.IGNORECASE)
_HEDGE = re.compile(
    r"\?|^\W*(?:no|false|none)\W*$|^\W*not\b|\b(?:if|unless|once|until|provided|pending|assuming|subject to)\b", re.I
)
_WITHHELD = re.compile(
    r"(?:\bnot|\bcannot|n['’]t|\bnever|\bunable to|\brefuse to|\bdecline to)\s+(?:\w+\s+){0,3}approv(?:e|ed)\b", re.I
)


def read_verdict(text: str) -> tuple[str | None, str]:
    """The verdict, or None and why there is none."""
    if text.strip().strip("`").removeprefix("json").strip().startswith("{"):
        text = "\n".join(_JSON.findall(text))
    own = _FENCED.sub(lambda fence: fence[2] if fence[2].strip().count("\n") == 0 else "", text)
    own = re.sub(r"[*`]|\\(?=_)|(?<![A-Za-z])_+|_+(?![A-Za-z])", "", own)
    lines = [line for line in own.split("\n") if not line.lstrip().startswith((">", "+"))]
    stated = [found for line in lines for found in _statements(line)]
    verdicts = {_name(found["word"]) for found in stated}
    if "APPROVE" in verdicts:  # an approval must be free of all doubt
        verdicts |= set(map(_name, re.findall(rf"\b(?:{_WORD})\b", own)))
    if len(verdicts) > 1:
        return None, f"the answer holds more than one verdict: {' and '.join(sorted(verdicts))}"
    if not verdicts:
        return None, "the answer states none of APPROVE, NEEDS_REVISION and REJECT"
    if verdicts == {"APPROVE"} and (_WITHHELD.search(own) or any(_HEDGE.search(each["rest"]) for each in stated)):
        return None, "the approval is withheld or has a condition"
    return verdicts.pop(), ""


def _statements(line: str) -> list[re.Match[str]]:
    """At the start of the line or of one of its sentences. In lower case, it must stand alone or be labelled."""
    starts = [0, *(end.end() for end in re.finditer(r"[.!] +|, so ", line))]
    matches = ((at, _STATED.match(re.sub(r"^[\W\d]+", "", line[at : at + 400]).rstrip())) for at in starts)
    return [
        found
        for at, found in matches
        if found and (found["word"].isupper() or found["label"] or not (at or re.search(r"\w", found["rest"])))
    ]


def _name(word: str) -> str:
    return {"A": "APPROVE", "R": "REJECT", "N": "NEEDS_REVISION"}[word[0].upper()]
