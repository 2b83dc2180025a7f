"""Finds values that only their label gives away: assignments, fields, flags and sentences."""

import re
from collections.abc import Iterator
from functools import cache

from manyeyes.core.patterns import lazy
from manyeyes.privacy.hit import Hit
from manyeyes.privacy.secrets.assignments import assignment_pattern
from manyeyes.privacy.secrets.plausibility import (
    DIGIT,
    SHORTEST_PASSWORD,
    SHORTEST_TOKEN,
    could_be_password,
    could_be_token,
    is_mixed_case,
)
from manyeyes.privacy.secrets.randomness import ALPHANUMERIC_RUN, reads_as_words

_ENGLISH_PASSWORD_LABELS = ("pass", "pwd")
_ENGLISH_TOKEN_LABELS = ("key", "token", "secret", "credential")
_FOREIGN_PASSWORD_LABELS = ("密码", "密碼", "口令", "пароль", "パスワード", "비밀번호", "contraseña")
_FOREIGN_TOKEN_LABELS = ("密钥", "秘钥", "金鑰", "令牌", "токен", "ключ api", "api-ключ", "キー", "トークン")
_PASSWORD_LABELS = _ENGLISH_PASSWORD_LABELS + _FOREIGN_PASSWORD_LABELS
_ENGLISH_LABELS = _ENGLISH_PASSWORD_LABELS + _ENGLISH_TOKEN_LABELS
_ALL_LABELS = _ENGLISH_LABELS + _FOREIGN_PASSWORD_LABELS + _FOREIGN_TOKEN_LABELS
_LABEL_ENDINGS = {
    "pass": "(?:word|wd|phrase|code|wort)?",
    "key": "(?:[_-]?base|-data)?",
    "credential": "s?",
}
_MOST_LABELS_IN_VALUE = 4

# Most keys are a dictionary's or a cache's, so a key counts only after one of its owners.
_KEY_LABELS = ("key", "キー")
_KEY_OWNERS = (
    "api secret access private priv auth signing sign encryption encrypt master app application client account "
    "subscription shared service consumer admin license licence hmac aes jwt role server write deploy webhook "
    "integration functions fernet preshared openai anthropic claude gemini google mistral cohere deepseek groq "
    "together azure aws stripe sendgrid mailgun twilio datadog algolia ai llm zai glm qwen dashscope fal "
    "elevenlabs deepgram assemblyai moonshot kimi minimax voyage openrouter serper maps"
)
_KEY_OWNER_ENDINGS = ("api", "secret", "access")
# Words that say that there is nothing to protect.
_HARMLESS_JUST_BEFORE_LABEL = (
    "pub site anon page next prev continuation pagination cursor lock sync resume csrf xsrf idempotency cancel "
    "cancellation hash hashed encrypted sealed test invalid expected wrong bad"
)
_HARMLESS_ANYWHERE_IN_NAME = frozenset({"public", "publishable", "fake", "dummy", "mock", "example", "sample"})
_LONGEST_NAME = 40
_NOT_IN_NAME = lazy(r"[^\w.-]", re.ASCII)
_WORD_IN_NAME = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", re.ASCII)

_NEXT_QUERY_PARAMETER = lazy(r"&[\w.-]+=|&amp$", re.ASCII)
_EXPRESSION = lazy(
    r"[&*@!$:-]*[A-Za-z_]\w*"  # a name, perhaps after a sigil
    r"(?:(?:[!?]?\.|::|\|\||&&|[=/+*|-])\w+)*"  # members and operands
    r"[!?*]?",
    re.ASCII,
)
_NUMBER = lazy(r"\d+", re.ASCII)
# The longest run of letters and digits that passes for one part of a name.
_LONGEST_DOTTED_PART = 15
_LONGEST_OPERAND = 11
_LONGEST_LOWER_CASE_PART = 10

_JOINING_SIGN = lazy("[-_./:=]")
_LONG_UNBROKEN_RUN = lazy("[A-Za-z0-9]{13}")
_COMMIT_HASH = lazy("[0-9a-f]{40}")


def find_labelled(text: str, lowered: str) -> Iterator[Hit]:
    labels = _ENGLISH_LABELS if lowered.isascii() else _ALL_LABELS
    for label in labels:
        if label in lowered:
            yield from _find_after_label(text, lowered, label)


def _find_after_label(text: str, lowered: str, label: str) -> Iterator[Hit]:
    pattern = _pattern_for(label)
    position = 0
    while match := pattern.search(lowered, position):
        hit = _secret_in(text, match, label)
        if hit:
            position = hit.end
            yield hit
        elif match["bare"] and match["bare"].count(label) > _MOST_LABELS_IN_VALUE:
            position = match.end("bare")  # a chain of labels is not read again for each
        else:
            position = match.end()


@cache
def _pattern_for(label: str) -> re.Pattern[str]:
    return assignment_pattern(label + _LABEL_ENDINGS.get(label, ""))


def _secret_in(text: str, match: re.Match[str], label: str) -> Hit | None:
    is_bare = match["bare"] is not None
    start, end = match.span("bare" if is_bare else "quoted")
    value = text[start:end]
    if is_bare:
        value = _trimmed(value)

    is_password = label in _PASSWORD_LABELS
    shortest = SHORTEST_PASSWORD if is_password else SHORTEST_TOKEN
    if len(value) < shortest:
        return None
    if is_bare and (_is_next_field(value, match) or _is_code(value)):
        return None
    if not _names_a_credential(text, match, label):
        return None

    # With no sign of assignment, the next word may be anything: it has to look the part.
    if match["loose"] and not _stands_out(value, is_password):
        return None
    end = start + len(value)
    if is_password and could_be_password(value):
        return Hit(start, end, "PASSWORD")
    if not is_password and could_be_token(value):
        return Hit(start, end, "LABELLED_SECRET")
    return None


def _trimmed(value: str) -> str:
    """Without the next parameter of a query, or the sentence's full stop."""
    next_parameter = _NEXT_QUERY_PARAMETER.search(value)
    if next_parameter:
        value = value[: next_parameter.start()]
    return value.rstrip(".:")


def _is_next_field(value: str, match: re.Match[str]) -> bool:
    """Whether the label has no value, and what follows it is the next line's own field."""
    if match["below"] is None:
        return False
    return match["bare"].endswith(":") or "=" in value.rstrip("=")


def _is_code(value: str) -> bool:
    """Whether an unquoted value is a name or an expression of several parts."""
    if not _EXPRESSION.fullmatch(value):
        return False
    parts = ALPHANUMERIC_RUN.findall(value)
    longest = max(map(len, parts), default=0)
    if "." in value or "_" in value:
        is_compound = longest <= _LONGEST_DOTTED_PART
    else:
        is_compound = len(parts) > 2 and longest <= _LONGEST_OPERAND
    if not is_compound:
        return False
    if value.islower() and longest <= _LONGEST_LOWER_CASE_PART:
        return True
    return reads_as_words(_NUMBER.sub(" ", value))


def _stands_out(value: str, is_password: bool) -> bool:
    """Whether a value could not be an ordinary word of a sentence, a path or a commit."""
    if not DIGIT.search(value):
        return False
    if is_password:
        return is_mixed_case(value) and not _JOINING_SIGN.search(value)
    if _COMMIT_HASH.fullmatch(value):
        return False
    return bool(_LONG_UNBROKEN_RUN.search(value))


def _names_a_credential(text: str, match: re.Match[str], label: str) -> bool:
    """Whether the name that ends in the label is a credential's, as `api_key` is and `cache_key` is not."""
    label_start = match.start()
    before = text[max(label_start - _LONGEST_NAME, 0) : label_start]
    if label in _KEY_LABELS:
        before = before.removesuffix(" ")  # as in "API key"
    words = _words_of_last_name(before)
    last_word = words[-1] if words else ""
    if last_word in _HARMLESS_JUST_BEFORE_LABEL.split():
        return False
    if not _HARMLESS_ANYWHERE_IN_NAME.isdisjoint(words):
        return False
    if label in _KEY_LABELS:
        return last_word in _KEY_OWNERS.split() or last_word.endswith(_KEY_OWNER_ENDINGS)
    if match[0] == "pass":  # which is also a verb, and the end of "bypass"
        if match["loose"]:
            return False
        follows_letter = before[-1:].isalpha()
        return not follows_letter or text[label_start] == "P" or last_word == "db"
    return True


def _words_of_last_name(text: str) -> list[str]:
    """The words, in lower case, of the name that the text ends with. Of `a.b_c` they are b and c."""
    name = _NOT_IN_NAME.split(text)[-1]
    _, _, member = name.rpartition(".")
    words = _WORD_IN_NAME.findall(member or name)
    return [word.lower() for word in words]
