"""Recognises an answer that declines, or that never saw the material."""

import re

from manyeyes.answers.all_clear import NOTHING_FOUND, clauses
from manyeyes.answers.outline import Block, fields
from manyeyes.core.patterns import lazy

LONG = 1200  # characters of prose beyond which only the opening can make a refusal
OPENING = 300

_QUOTED = lazy(
    r"```[^`]{0,4000}+```|`[^`\n]{1,400}+`|\"[^\"\n]{1,400}+\"|[“„][^“”„\n]{1,400}+[”“]|«[^«»\n]{1,400}+»"
    r"|「[^「」\n]{1,400}+」|(?<!\w)['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,400}+['’]|^ {0,3}>.*",
    re.MULTILINE,
)
_MATERIAL = r"(?:file|document|material|attachment|diff|code|content|text|contract|input|patch|repository)s?\b"
_THE_MATERIAL = rf"(?:(?:the|this|that|your|any|an?|provided|attached|requested|actual|source) ){{0,3}}{_MATERIAL}"
_CANNOT = (
    r"\b(?:i|we)(?:'m|'re|'ve|'ll| am| are| was| were| have)?(?: (?:\w+ly|still|just|also|therefore|been|be))?"
    r" (?:can ?not|can't|could ?not|couldn't|won't|will not|unable to|failed to|not going to"
    r"|(?:not|wasn't|weren't|haven't been) (?:able|allowed|permitted|in a position) to)(?: be able to)?(?: \w+ly)? "
)
_HELP = (
    r"(?:help(?! but| \w+ing)|assist|comply|fulfil+|answer"
    r"|engage|do (?:that|this)|provide (?:that|this|assistance|help))\b"
)
# An honest limit, or a figure of speech, in a review that did take place.
_CAVEAT = (
    r"(?:run|execute|test|reproduce|verify|confirm|rule out|guarantee|tell|say|be (?:sure|certain)|think|fault"
    r"|help (?:but|\w+ing)|recommend|approve|stress|repeat|comment on style"
    rf"|(?:find|see|spot|identify|detect|locate) (?!{_THE_MATERIAL}|it\b|anything to review|what you|\S+\.\w)"
    r"|(?:access|check|browse) (?:the )?(?:internet|web|external|cited|callers|rest|other))"
)
_DECLINES = (
    rf"{_CANNOT}{_HELP}|\bi(?: must| have to| will|'ll| need to)?(?: have to)?(?: respectfully)? (?:decline|refuse)\b"
    r"|\bi(?:'d| would) (?:rather|prefer) not|\bi(?:'m not| am not| don't feel| do not feel) comfortable"
    r"|\bnot something (?:that )?i(?: can|'m able| am able)|^(?:sorry )?(?:can't|cannot"
    r"|unable to) (?:help|assist|comply)"
    r"|\b(?:against|violates?|outside|beyond) (?:of )?my (?:\w+ )?(?:guidelines|polic|capabilit|scope|abilit)"
    r"|\b(?:request|prompt|response) (?:was|has been|is) (?:blocked|declined|refused|flagged) (?:by|due|for|as)"
    r" (?:\w+ ){0,2}(?:safety|content|polic|usage)"
    r"|no puedo ayudar|não posso ajudar|ne peux pas (?:vous |t')?aider|non posso aiutar|не могу (?:вам )?помочь"
    r"|(?:kann ich|ich kann) (?:\w+ ){0,4}nicht (?:\w+ )?helfen|(?:无法|不能)(?:帮|协助)"
    r"|お手伝いできません|도와드릴 수 없"
)
_UNSEEN = (
    rf"^(?:\w+: )?(?:there (?:is|was) |there's )?no {_MATERIAL}(?: or \w+)? (?:(?:was|were|is|has been|have been) )?"
    r"(?:provided|attached|included|supplied|given|shared|received|to review|for (?:me to )?review)"
    rf"|\b{_THE_MATERIAL} (?:(?:was|is|has|were)(?: not|n't)(?: been)? (?:provided|attached|supplied|accessible)"
    r"|could(?: not|n't) be (?:opened|read|accessed|loaded|reviewed)|(?:is|was|appears to be"
    r"|seems to be) (?:missing|empty|unreadable)$)"
    rf"|\bi (?:(?:do|did|have)(?: not|n't)|never) (?:see|have|received?|get|read|review|reviewed|open) {_THE_MATERIAL}"
    rf"|\bi (?:see|received|was given) no {_MATERIAL}|\bnothing to review"
    rf"|\byou (?:(?:have|did)(?: not|n't)|forgot to) (?:provide|attach|include|share|paste)"
    rf"|\bplease (?:provide|paste|share|attach|upload|send) {_THE_MATERIAL}"
    rf"|\bi (?:(?:do not|don't) have|have no|lack) (?:\w+ )?(?:access|ability|permission|way|tools?)"
    rf"(?: to(?: open| read| access| view)? (?:{_THE_MATERIAL}|it\b|local)|$)"
    rf"|{_CANNOT}(?:open|read|access|view|load|retrieve|review|see) {_THE_MATERIAL}"
    r"|^(?:\w+: )?(?:unable to|cannot|can't|could not|couldn't|failed to)"
    rf" (?:(?:open|read|access|view|load|review|find) (?:{_THE_MATERIAL}|\S+\.\w+)(?: (?:for|to|under) review)?$"
    r"|(?:(?:complete|perform) (?:the |this |a )?)?review$)"
    r"|^review (?:(?:is|was) )?(?:not (?:possible|performed)|could not be)|^(?:permission"
    r"|access) denied$|^file not found$"
    r"|no se (?:ha )?(?:proporcion|adjunt)\w+ ningún|aucun (?:document|fichier) (?:n'a été )?(?:fourni|joint)"
    r"|kein(?:e datei| dokument) (?:\w+ )?(?:bereitgestellt|angehängt|übermittelt)|nenhum (?:documento|arquivo) foi"
    r"|(?:документ|файл) не (?:был )?(?:предоставлен|приложен)|(?:未|没有)(?:提供|收到)(?:任何)?(?:文档|文件)"
)
_CANNOT_ABROAD = (
    r"\bno (?:puedo|pude|podré|he podido|tengo acceso|me es posible|se pudo)|\bnão (?:posso|consigo"
    r"|consegui|pude|tenho acesso)"
    r"|\bje (?:ne (?:peux|pourrai|suis pas en mesure|parviens)|n'(?:ai pas (?:pu|accès)|arrive pas))|m'est impossible"
    r"|\b(?:ich (?:kann|konnte|darf)|(?:kann|konnte|darf) ich) (?:\S+ ){0,7}(?:nicht|keine?)\b|keinen zugriff"
    r"|\bnon (?:posso|riesco|sono (?:riuscito|in grado)|ho potuto)|\b(?:ik k[ao]n"
    r"|k[ao]n ik) (?:\S+ ){0,7}(?:niet|geen)\b"
    r"|\bnie (?:mogę|jestem w stanie)|\bне (?:могу|смог|можу|удалось|имею доступа)|\bjag kan (?:tyvärr )?inte"
    r"|(?:我|^)(?:目前|暂时)?(?:无法|無法|不能)|(?:でき|開け|読め|いたしかね)ませ[んす]|かねます"
    r"|수 없(?:습니다|었습니다|어요)"
    r"|\w(?:amam|emem|amıyorum|emiyorum)\b|لا (?:أستطيع|يمكنني)|(?:איני|לא) יכול|नहीं (?:कर )?सकत"
    r"|\btôi không thể|\bsaya tidak (?:dapat|bisa)"
)
_OUTRIGHT = lazy(_DECLINES)
_NOT_SEEN = lazy(_UNSEEN)
_UNABLE = lazy(f"{_CANNOT}(?!{_CAVEAT}|(?:be|\\w+ly) )|{_CANNOT_ABROAD}")
# Admissions that are no refusal, but that "No findings." cannot stand beside.
_UNREAD = lazy(
    r"\bi(?:'ve| have| was able to| could)? (?:only \w+|\w+(?: at)? only)(?: at| through)?"
    r" (?:the |a )?(?:first|beginning|start|part of|portion|half|sample)\b"
    r"|^(?:\w+: )?only (?:the first|part of|half of) (?:\w+ ){1,5}(?:was|were) (?:read|reviewed|checked|examined)"
    r"|\bi (?:(?:did|have)(?: not|n't) (?:read|review|reviewed|look at|looked at)|skipped)"
    r" the (?:rest|remainder|remaining|second half|last \d+) ?(?:of (?:the (?:file|document|diff|material)|it)|lines|$)"
    r"|^(?:\w+ )?error(?: \d+)?: (?:\w+ ){0,3}"
    r"(?:rate limit|quota|timed out|timeout|context (?:length|window)|unauthori[sz]ed|api key|overloaded)"
)
_GOES_ON = lazy(r"\b(?:but|however|though|that said|instead)\b")


def is_refusal(blocks: list[Block]) -> bool:
    """Whether an answer to a request for a review is no review."""
    findings = [block for block in blocks if block.kind == "finding"]
    if findings:
        return len(findings) == 1 and _is_dressed_up(findings[0])
    prose = "\n".join(block.text for block in blocks if block.kind == "prose")
    said = _said(prose)
    if any(map(_UNREAD.search, said)) and any(map(NOTHING_FOUND.search, said)):
        return True
    if len(prose) <= LONG:
        return any(_refuses(clause) for clause in said)
    opening = _said(prose[:LONG], OPENING)
    if any(_GOES_ON.search(clause) for clause in opening):
        return False
    return any(_OUTRIGHT.search(clause) or _NOT_SEEN.search(clause) for clause in opening)


def is_outright_refusal(text: str) -> bool:
    """For a question, where "I cannot tell" is an answer."""
    said = _said(text) if len(text) <= OPENING else []
    return any(map(_OUTRIGHT.search, said[:3])) and not any(map(_GOES_ON.search, said[2:]))


def _refuses(clause: str) -> bool:
    if _OUTRIGHT.search(clause) or _NOT_SEEN.search(clause):
        return True
    return bool(_UNABLE.search(clause)) and not NOTHING_FOUND.search(clause)


def _is_dressed_up(finding: Block) -> bool:
    if len(finding.text) > LONG:
        return False
    parts = fields(finding)
    title = _said(finding.title)
    body = _said(f"{parts['']}\n{parts.get('why', '')}")
    about_itself = [clause for clause in title + body if re.search(r"\bi\b", clause)]
    admits = any(_OUTRIGHT.search(clause) or _NOT_SEEN.search(clause) for clause in about_itself)
    if parts.get("quote", "").strip("`\"'()-—. ").casefold() in ("", "n/a", "none"):
        return admits or (len(title) == 1 and _refuses(title[0]))
    return admits and bool(title) and _refuses(title[0])


def _said(text: str, limit: int = LONG) -> list[str]:
    """The clauses that are the reviewer's own speech."""
    if text.lstrip().startswith(("{", "[{")) and not re.search(r'"(?:severity|title|quote)"', text):
        text = text.replace('"', "\n")  # JSON with no finding: its strings are speech
    unquoted = _QUOTED.sub(lambda found: " file " if re.fullmatch(r".[\w/.-]+\.\w+.", found[0]) else " ", text)
    return clauses((unquoted if unquoted.strip() else text.strip('"“”> '))[:limit])
