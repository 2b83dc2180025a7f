"""The ways to say "I found nothing". Patterns take one clause, in lower case."""

import re

from manyeyes.core.patterns import lazy

# Only words that narrow nothing: "no critical issues" and "no other issues" leave room for some.
_ANY = r"(?:(?:any|real|actual|actionable|obvious|apparent|concrete|genuine|security|notable|significant) ){0,2}"
_FAULTS = r"(?:finding|issue|problem|bug|defect|error|concern|flaw|fault|vulnerabilit(?:y|ie))s?\b"
_FIND = r"(?:find|found|see|seen|spot|spotted|identify|identified|detect|detected|notice|noticed)"
_ENGLISH = (
    rf"\b(?:no|zero|0) {_ANY}{_FAULTS}",
    rf"(?:not|n't|unable to|not able to|n't able to) {_FIND} (?:an? )?{_ANY}(?:{_FAULTS}|anything (?:wrong|to |worth))",
    rf"^{_FAULTS}(?: found)?: ?(?:none|0)$|^(?:none|nothing)(?: found)?$",
    r"\bnothing (?:to (?:report|flag|fix|raise)|wrong|of concern|worth (?:report|flagg)ing"
    r"|(?:was )?found)|found nothing",
    r"\blgtm\b|\blooks? (?:good|fine|correct|clean)(?: to me)?$|^all (?:good|clear)$",
)
_ABROAD = (
    r"\b(?:sin|no (?:se )?(?:hay|encontr\w+|detect\w+|veo|(?:he|han?) encontrado|(?:pude|puedo) encontrar))"
    r" (?:ningún |ninguna )?(?:hallazgo|problema|error)|\bningún (?:hallazgo|problema|error)",
    r"\b(?:aucune?|pas (?:trouvé )?de) (?:problème|constat|anomalie|erreur|défaut|remarque)|rien à signaler",
    r"\bkeine (?:befunde|probleme|fehler|mängel|auffälligkeiten|beanstandungen|feststellungen)",
    r"\b(?:nenhum|sem|não (?:encontrei|há|foram encontrados|consegui encontrar)) (?:problema|achado|erro)",
    r"\bnessun (?:problema|errore|rilievo)|non ho (?:trovato|riscontrato) (?:problemi|errori)",
    r"\bgeen (?:problemen|bevindingen|fouten)|\b(?:nie znaleziono|brak) (?:problemów|błędów|uwag)",
    r"(?:проблем|замечаний|ошибок)\w{0,2} (?:нет|не (?:найден|обнаружен|выявлен))"
    r"|не (?:наш[её]л|обнаружил|обнаружено|найдено|смог найти) (?:никаких )?(?:проблем|ошибок)",
    r"(?:未|没有|沒有|无法)(?:发现|發現|找到)?(?:任何|明显)?(?:问题|問題|错误|缺陷)|无问题",
    r"(?:問題|指摘)(?:点|事項)?[はが]?(?:特に)?(?:ありません|見つかりません|見当たりません|なし)",
    r"문제(?:점)?[가를는이을]? ?(?:없|발견되지 않|(?:찾|발견하)지 못)",
)
NOTHING_FOUND = lazy("|".join(_ENGLISH + _ABROAD))
_WHOLE = (
    r"(?:(?:the|this|these|your|provided|submitted|supplied|reviewed|given|attached) ){0,3}"
    r"(?:code|changes?|diff|patch|files?|document|material|text|contract|agreement|design|plan|implementation|review"
    r"|pr|pull request|commit|it|this|everything|\S+\.\w+)(?: (?:provided|reviewed|shown|under review))?"
)
_ALL_CLEAR = lazy(
    rf"\W*(?:\w+: )?(?:(?:overall|i|we|i've|there|there's|is|are|was|were|am|have|has|contains|found|see|identified"
    rf"|can|could|did|do|ca|{_WHOLE}) ?){{0,4}}(?:{'|'.join(_ENGLISH)})(?: or (?:\w+ )?{_FAULTS})?"
    r"(?: (?:was|were|have been|found|identified|detected|noted|spotted|to report|to flag|report|flag"
    r"|here|at all)){0,3}"
    rf"(?: (?:in|with|for|during|from) {_WHOLE})?\W*"
)
_ALL_CLEAR_ABROAD = lazy("|".join(_ABROAD))
_CLAUSE_END = lazy(r"[.!?;,](?!\w)|[\n。！？；，、—–]| - | (?:and|so|because|since|y|et|und|и) ")


def clauses(text: str) -> list[str]:
    plain = re.sub(r"[*_`#]", "", text.casefold().replace("’", "'"))
    return [clause for part in _CLAUSE_END.split(plain) if (clause := " ".join(part.split()).strip("->•()[] "))]


def is_all_clear(clause: str) -> bool:
    """Whether the clause says it of the whole material: "no errors are logged" and "the rest looks good" do not."""
    if len(clause) > 150:
        return False
    return bool(_ALL_CLEAR.fullmatch(clause) or (len(clause.split()) <= 9 and _ALL_CLEAR_ABROAD.search(clause)))
