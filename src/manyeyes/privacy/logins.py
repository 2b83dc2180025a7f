"""Finds credentials where a protocol puts them: URLs, authorization headers and command lines."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from manyeyes.privacy.hit import Hit
from manyeyes.privacy.nearmiss import compiled, is_password, is_token
from manyeyes.privacy.tokens import decoded


def _is_login(encoded: str) -> bool:
    user, colon, password = decoded(encoded).decode("latin-1").partition(":")
    return bool(colon) and (user + password).isprintable() and (is_password(password) or is_token(user))


def _is_url_password(value: str) -> bool:
    return is_password(compiled("%[0-9A-Fa-f]{2}").sub(lambda code: chr(int(code[0][1:], 16)), value))


class _Place(NamedTuple):
    kind: str
    literal: str
    rest: str  # matched in lower case; its one group is the value
    is_real: Callable[[str], bool]


_TOKEN = r"([\w.~+/|:-]{15,}[\w+/-]=*)"
_LOGIN = r"([a-z0-9+/]{12,}=*)"
_ARGUMENT = r"""["']?([^\s"'`]{8,200})"""
_ASSIGNED = r"""[\\"'\]]{0,3} ?[:=,] ?[\\"']{0,3}"""
_PLACES = (
    _Place("URL_PASSWORD", "://", rf"""[^\s/:"'<>]{{0,128}}:([^\s/"'`<>]{{8,512}})@(?=[\w\[$%{{])""", _is_url_password),
    _Place("URL_PASSWORD", "://", r"([\w-]{20,256})(?::|:x-oauth-basic)?@(?![\w.-]{0,80}(?:sentry|/\d+\b))", is_token),
    _Place("URL_SIGNATURE", "sig=", r"(?<=[?&;]sig=)([\w%+/-]{43,}=*)", is_token),
    _Place("BEARER_TOKEN", "bearer", rf"(?:[ \t]{{1,4}}|%20){_TOKEN}", is_token),
    _Place("BASIC_AUTH", "basic ", _LOGIN, _is_login),
    _Place("BASIC_AUTH", "auth", _ASSIGNED + _LOGIN, _is_login),
    _Place("AUTH_HEADER", "auth", rf"orization{_ASSIGNED}(?:(?!basic)[a-z-]{{3,16}} )?{_TOKEN}", is_token),
    _Place("SESSION_COOKIE", "cookie: ", r"[^\n]{0,400}?(?:session|sess|sid)(?:_?id)?=([\w%.+/-]{20,}=*)", is_token),
    _Place(
        "PASSWORD",
        "curl ",
        rf"(?:[^\n]|(?<=\\)\n){{0,400}}?(?<!\S)(?:-u ?|--user[ =])[^\s:]{{1,80}}:{_ARGUMENT}",
        is_password,
    ),
    _Place("PASSWORD", "mysql", rf"[^\n]{{0,200}}? -p{_ARGUMENT}", is_password),
    _Place("PASSWORD", "sshpass -p", f" ?{_ARGUMENT}", is_password),
    _Place("PASSWORD", " login ", rf"(?:[^\n]{{0,200}}? )?-p {_ARGUMENT}", is_password),
    _Place("PASSWORD", "identified by ", _ARGUMENT, is_password),
)


def find_logins(text: str, lowered: str) -> Iterator[Hit]:
    for kind, literal, rest, is_real in _PLACES:
        if literal in lowered:
            for found in compiled(literal + rest).finditer(lowered):
                start, end = found.span(1)
                if is_real(text[start:end]):
                    yield Hit(start, end, kind)
