"""Tells a credential from what only looks like one: words, placeholders, references and test values."""

import re
from functools import cache
from itertools import pairwise

# Each letter, then the letters that often follow it in English and in code. Random text strays from these.
_FOLLOWERS = (
    "a:bcdfgiklmnprstuvwxy b:aeijlorsuy c:acehiklorstuy d:abdeilorsuy e:abcdefgilmnpqrstvwxy f:aefilortuy "
    "g:aeghilnorsu h:aeiortu i:abcdefgklmnoprstvxz j:aeosu k:aeis l:adefilostuy m:abeilmopsuy n:acdefgiklnopstuvy "
    "o:abcdfgiklmnoprstuvwx p:aehiloprstuy q:lu r:acdefgiklmnorstuvy s:acehiklopqstuwy t:acehiloprstuy "
    "u:abcdefgilmnprst v:aeio w:aehinors x:aceipt y:elmnopst z:aeio"
)
_MADE_UP = (
    "example placeholder redacted changeme change_me change-me replace sample dummy notreal foobar deadbeef xxxxx "
    "123e4567-e89b 550e8400-e29b 2yotnfzfej tgzv3jokf0 gx1fbat3bv"  # from the manuals of UUIDs and OAuth
)
_COUNTING = ("12345678", "abcdefg", "abc123", "a1b2c3", "1a2b3c")
_MADE_UP_WORD = r"(?<![A-Za-z])(?:test|fake|your|mock|demo|here|TEST|FAKE|YOUR|MOCK|DEMO|HERE|Test|Fake|Your)(?![a-z])"
_STOCK_PASSWORD = (
    r"(?i)p[a@4][s$5]{2}|s[e3]cr[e3]t|hunter2|qwert|asdf|letmein|admin|t[e3]st|1234|tr0ub4dor|token|user|"
    r"postgres|mysql|root|guest|default|wrong|invalid|str[o0]ng|hello|ch[a4@]ng[e3]"
)
_TECHNICAL_TERM = (
    r"(?i)base(?:32|58|64)|sha-?(?:1|2\d\d|384|512)|utf-?(?:8|16)|int(?:8|16|32|64)|pbkdf2|argon2|aes-?\d{3}|x509|"
    r"oauth2|25519|pkcs|win32|rfc\d|iso-?8"
)
_REFERENCE = (
    r"\$[{(]|[{<%#]\{|<%|\{[\w.\[\]'\"!:]*\}|<[\w .|/-]+>|%\(\w+\)|\.\.\.|…|\*\*\*|•|\[REDACTED|://|\\[dwsxuN]"
    r"|^(?:\$[A-Za-z_][\w:.>-]*|%\w+%|@\w+@|(?:%[-\d.]*[a-z]\W*)+)$"
    r"|(?:Private|Public|Secret|Api|Access)Key|(?:Key|Token|Secret|Password|_KEY|_TOKEN|_SECRET|_key|_token)$"
    r"|^\^.*\$$|\[(?:a-z|A-Z|0-9)|@[a-z0-9-]+\.[a-z]{2,6}$|\.(?:pem|key|json|txt|p12|pfx|jks|ya?ml|env|enc|gpg)$"
    r"|^(?:[~.]{0,2}/[a-z_.-]+/|[A-Z]:\\|arn:|vault:|ENC[\[(]|AQICAH|projects/)"
)
_HASH_OR_PUBLIC = (
    r"\$(?:\d[a-z]?|argon2\w*|apr1|y|scrypt|pbkdf2[\w-]*)\$|(?i:pbkdf2|scrypt|bcrypt|argon2|sha\d+|md5)\w*[$:-]"
    r"|\{[A-Z0-9-]+\}|0x[0-9a-fA-F]{40}$|pk[_.-]|phc_|pub[_-]?[0-9a-f]{32}|sb_publishable_|ssh-|age1|eyJ[\w-]+\.eyJ"
)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compiled on first use, since every command imports the detectors and few need them all."""
    return re.compile(pattern, re.ASCII)


@cache
def _common_pairs() -> frozenset[tuple[str, str]]:
    return frozenset((entry[0], follower) for entry in _FOLLOWERS.split() for follower in entry[2:])


def is_words(value: str) -> bool:
    """Whether it reads as words, in any naming style, perhaps with a short number among them."""
    common = _common_pairs()
    usual = unusual = 0.0
    value = compiled(_TECHNICAL_TERM).sub(" ", value)
    for piece in compiled("[A-Za-z0-9]+").findall(value):
        if len(piece) <= 4 and piece.isdigit():
            continue
        for first, second in pairwise(piece):
            if first.islower() and second.isupper():
                unusual += 0.4
            elif (first.lower(), second.lower()) in common:
                usual += 1
            else:
                unusual += 1
    return usual >= 2 * unusual


def says_made_up(value: str) -> bool:
    lowered = value.lower()
    return any(word in lowered for word in _MADE_UP.split()) or bool(
        len(value) < 64 and compiled(_MADE_UP_WORD).search(value)
    )


def could_be_issued(body: str) -> bool:
    """For what follows a vendor's own prefix. There a pattern is no excuse: only words, or saying so, is."""
    varied = len(set(body[-32:])) >= 4 and any(map(str.isdigit, body)) and any(map(str.isalpha, body))
    return varied and not says_made_up(body) and not is_words(body[-256:])


def is_made_up(value: str) -> bool:
    """Whether it says that it is not real, counts up, or repeats itself."""
    if says_made_up(value) or any(run in value.lower() for run in _COUNTING):
        return True
    tail = compiled("[^A-Za-z0-9]").sub("", value[-64:])
    steps = [ord(second) - ord(first) in (0, 1) for first, second in pairwise(tail)]
    return 2 * sum(steps) > len(steps) or 2 * len(set(pairwise(tail))) <= len(steps)


def is_random(value: str) -> bool:
    return not is_made_up(value) and not is_words(value[-256:])


def is_token(value: str) -> bool:
    """Whether a value that is labelled as a key or token could be one."""
    return (
        len(value) >= 16
        and bool(compiled(r"[\w+/.~:|!@#$%^&*()=-]+").fullmatch(value))
        and bool(compiled("[A-Za-z0-9]{8}").search(value))
        and not value.isdigit()
        and not _stands_for_another(value)
        and is_random(value)
    )


def is_password(value: str) -> bool:
    """Whether a value that is labelled as a password is random, or a word dressed up with digits and signs."""
    if len(value) < 8 or not value.isascii() or _stands_for_another(value) or is_made_up(value):
        return False
    has_digit, has_sign = bool(compiled(r"\d").search(value)), bool(compiled("[!@#$%^&*?]").search(value))
    mixed_case = value not in (value.lower(), value.upper())
    if len(value) >= 16 and is_token(value):
        return True
    if compiled(_STOCK_PASSWORD).search(value) or compiled(_TECHNICAL_TERM).search(value):
        return False
    if sum(map(str.isalpha, value)) < 3:
        return False
    if has_digit and has_sign:
        return True
    if not is_words(value):
        return has_digit or (mixed_case and len(value) >= 10)
    return mixed_case and bool(compiled(r"\d.*\d").search(value)) and value.isalnum()


def _stands_for_another(value: str) -> bool:
    return bool(compiled(_REFERENCE).search(value[:256]) or compiled(_HASH_OR_PUBLIC).match(value))
