"""Finds values that only their label gives away: assignments, fields, flags and sentences."""

import re
from collections.abc import Iterator

from manyeyes.privacy.hit import Hit
from manyeyes.privacy.secrets.near_miss import compiled, is_password, is_token, is_words

# A literal to look for, and what may complete the label.
_PASSWORD_LABELS = {"pass": "(?:word|wd|phrase|code|wort)?", "pwd": ""}
_TOKEN_LABELS = {"key": "(?:[_-]?base|-data)?", "token": "", "secret": "", "credential": "s?"}
_FOREIGN_PASSWORDS = ("密码", "密碼", "口令", "пароль", "パスワード", "비밀번호", "contraseña")
_FOREIGN_TOKENS = ("密钥", "秘钥", "金鑰", "令牌", "токен", "ключ api", "api-ключ", "キー", "トークン")
_ASCII_LABELS = _PASSWORD_LABELS | _TOKEN_LABELS
_ALL_LABELS = _ASCII_LABELS | dict.fromkeys(_FOREIGN_PASSWORDS + _FOREIGN_TOKENS, "")

_QUOTE = r"""\\{0,3}["'`]"""
_SUFFIX = r"(?:[_-]?(?:\d\d?|prod|production|live|staging|dev|old|new|value|db|admin|openai|github))?"
_SEPARATOR = (
    rf"(?:(?:{_QUOTE}\]?|\*\*)?[ \t]{{0,40}}+(?:"
    r"(?:: ?&?[a-z\[\]<>|?' ]{2,24} | string )=|:=|=>|\?=|[:=：＝](?![:=])(?:\*\*(?= ))?|[是为為は][:：]?)"
    rf"|{_QUOTE}?\s{{1,40}}(?:[+-] +)?value[:=]|{_QUOTE},\s{{0,40}}{_QUOTE}value{_QUOTE}:|{_QUOTE}?>(?:<!\[cdata\[)?"
    rf"|(?P<loose>{_QUOTE}[,)]?,|\((?={_QUOTE})|{_QUOTE}? \| |"
    rf"{_QUOTE}?(?: (?:for|of|on)(?: [\w.-]{{1,30}}){{1,3}}?)? (?:is|was|to)(?: now| set to)?:? |[ \t]))"
    r"[ \t]{0,40}+(?:(?:[|>]-?|\()?\r?\n[+-]?[ \t]{1,40}+(?P<below>))?"
)
_BARE = r"[!#$%&*-+\--:=?-Z^_a-z|~]"
_VALUE = (
    rf"""(?:(?:[bru@]?(?:"{{3}}|{_QUOTE})|[«“‘「])(?P<quoted>[!#-&(-\[\]-_a-~]{{8,4096}}+)(?:{_QUOTE}|[»”’」])"""
    rf"|(?P<bare>{_BARE}{{8,4096}}+)(?![(\[{{]))"
)
_NAME_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"

# Most keys are a dictionary's or a cache's, so a key counts only after one of these.
_KEY_OWNERS = (
    "api secret access private priv auth signing sign encryption encrypt master app application client account "
    "subscription shared service consumer admin license licence hmac aes jwt role server write deploy webhook "
    "integration functions fernet preshared openai anthropic claude gemini google mistral cohere deepseek groq "
    "together azure aws stripe sendgrid mailgun twilio datadog algolia ai llm zai glm qwen dashscope fal "
    "elevenlabs deepgram assemblyai moonshot kimi minimax voyage openrouter serper maps"
)
_KEYS = ("key", "キー")
# The word just before a label, and any word of its name, that says that there is nothing to protect.
_NOT_SECRET = (
    "pub site anon page next prev continuation pagination cursor lock sync resume csrf xsrf idempotency cancel "
    "cancellation hash hashed encrypted sealed test invalid expected wrong bad"
)
_NEVER_SECRET = "public publishable fake dummy mock example sample"


def find_labelled(text: str, lowered: str) -> Iterator[Hit]:
    for literal, ending in (_ASCII_LABELS if lowered.isascii() else _ALL_LABELS).items():
        if literal in lowered:
            pattern = compiled(f"{literal}{ending}{_SUFFIX}(?={_SEPARATOR}{_VALUE})")
            position = 0
            while found := pattern.search(lowered, position):
                position = found.end()
                if hit := _judge(text, found, literal):
                    position = hit.end
                    yield hit
                elif (found["bare"] or "").count(literal) > 4:  # a chain of labels is not read again for each
                    position = found.end("bare")


def _judge(text: str, found: re.Match[str], literal: str) -> Hit | None:
    quoted = found["quoted"] is not None
    start, end = found.span("quoted" if quoted else "bare")
    value = text[start:end] if quoted else _trimmed(text[start:end])
    password = literal in _PASSWORD_LABELS or literal in _FOREIGN_PASSWORDS
    if len(value) < (8 if password else 16) or (not quoted and _is_code(value, found)):
        return None
    if not _is_credential_name(text, found, literal):
        return None
    if not (is_password(value) if password else is_token(value)):
        return None
    # With no sign of assignment, the next word may be anything: it has to look the part.
    if found["loose"] and not (compiled(r"\d").search(value) and _stands_out(value, password)):
        return None
    return Hit(start, start + len(value), "PASSWORD" if password else "LABELLED_SECRET")


def _trimmed(value: str) -> str:
    """Without the next parameter of a query, or the sentence's full stop."""
    return compiled(r"&[\w.-]+=|&amp$").split(value, maxsplit=1)[0].rstrip(".:")


def _is_code(value: str, found: re.Match[str]) -> bool:
    """Whether an unquoted value is a name or an expression, or the next line's own field."""
    if found["below"] is not None and (found["bare"].endswith(":") or "=" in value.rstrip("=")):
        return True
    if not compiled(r"[&*@!$:-]*[A-Za-z_]\w*(?:(?:[!?]?\.|::|\|\||&&|[=/+*|-])\w+)*[!?*]?").fullmatch(value):
        return False
    pieces = compiled("[A-Za-z0-9]+").findall(value)
    longest = max(map(len, pieces), default=0)
    is_compound = longest < 16 if "." in value or "_" in value else len(pieces) > 2 and longest < 12
    is_lower_case = value.islower() and longest <= 10
    return is_compound and (is_lower_case or is_words(compiled(r"\d+").sub(" ", value)))


def _stands_out(value: str, password: bool) -> bool:
    if password:
        return value != value.lower() and value != value.upper() and not compiled("[-_./:=]").search(value)
    is_commit = compiled("[0-9a-f]{40}").fullmatch(value)
    return bool(compiled("[A-Za-z0-9]{13}").search(value)) and not is_commit


def _is_credential_name(text: str, found: re.Match[str], literal: str) -> bool:
    before = text[max(found.start() - 40, 0) : found.start()]
    name = compiled(r"[^\w.-]").split(before.removesuffix(" ") if literal in _KEYS else before)[-1]
    words = [word.lower() for word in compiled(_NAME_WORD).findall(name.rpartition(".")[2] or name)]
    last = words[-1] if words else ""
    if last in _NOT_SECRET.split() or any(word in words for word in _NEVER_SECRET.split()):
        return False
    if literal in _KEYS:
        return last in _KEY_OWNERS.split() or last.endswith(("api", "secret", "access"))
    if found[0] == "pass":
        starts_word = not before[-1:].isalpha() or text[found.start()] == "P" or last == "db"
        return starts_word and not found["loose"]
    return True
