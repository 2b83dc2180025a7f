"""Finds credentials where a protocol puts them: URLs, authorization headers and command lines."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from manyeyes.privacy.hit import Hit
from manyeyes.privacy.secrets.near_miss import compiled, is_password, is_token
from manyeyes.privacy.secrets.tokens import decoded


def _is_login(encoded: str) -> bool:
    user, colon, password = decoded(encoded).decode("latin-1").partition(":")
    return bool(colon) and (user + password).isprintable() and (is_password(password) or is_token(user))


def _is_url_password(value: str) -> bool:
    return is_password(compiled("%[0-9A-Fa-f]{2}").sub(lambda code: chr(int(code[0][1:], 16)), value))


def _is_web_key(members: str) -> bool:
    return is_token(members.partition('"')[0])


class _Place(NamedTuple):
    kind: str
    rest: str  # what follows the literal, in lower case; its one group is the value
    is_real: Callable[[str], bool]


_TOKEN = r"([\w.~+/|:-]{15,}[\w+/-]=*)"
_LOGIN = r"([a-z0-9+/]{12,}=*)"
_ARGUMENT = r"""["']?([^\s"'`]{8,200})"""
_ASSIGNED = r"""[\\"'\]]{0,3} ?[:=,] ?[\\"']{0,3}"""
_ARGUMENTS = r"(?:.|(?<=\\)\n){0,400}?(?<!\S)"
_WEB_KEY_NUMBERS = r'([\w-]{40,}"[^{}]{0,4000}(?="\s*})|[\w-]{40,})'
# By the literal that each starts with.
_PLACES = {
    "://": (
        _Place(
            "URL_PASSWORD", r"""[^\s/:"'<>]{0,128}:(?!\d+[?#])([^\s/"'`<>]{8,512})@(?=[\w\[$%{])""", _is_url_password
        ),
        # A user name alone can be a token, but a Sentry address is meant to be public.
        _Place("URL_PASSWORD", r"(?<=https://)([\w-]{20,256})(?::|:x-oauth-basic)?@(?![\w.-]{0,80}/\d+\b)", is_token),
    ),
    "sig=": (_Place("URL_SIGNATURE", r"(?<=[?&;]sig=)([\w%+/-]{43,}=*)", is_token),),
    '"kty"': (_Place("PRIVATE_KEY", r'[^{}]{0,1500}?"[dk]": ?"' + _WEB_KEY_NUMBERS, _is_web_key),),
    "bearer": (_Place("BEARER_TOKEN", r"(?:[ \t]{1,4}|%20)" + _TOKEN, is_token),),
    "basic": (_Place("BASIC_AUTH", " " + _LOGIN, _is_login),),
    "auth": (
        _Place("BASIC_AUTH", _ASSIGNED + _LOGIN, _is_login),
        _Place("PASSWORD", r"""(?: ?= ?)?\(["'][^"'\n]{1,80}["'], ?["']([^\s"']{8,200})["']\)""", is_password),
        _Place("AUTH_HEADER", f"orization{_ASSIGNED}(?:(?!basic)[a-z-]{{3,16}} )?{_TOKEN}", is_token),
    ),
    "cookie:": (_Place("SESSION_COOKIE", r".{0,400}?(?:session|sess|sid)(?:_?id)?=([\w%.+/-]{20,}=*)", is_token),),
    "curl": (_Place("PASSWORD", _ARGUMENTS + r"(?:-u ?|--user[ =])[^\s:]{1,80}:" + _ARGUMENT, is_password),),
    "mysql": (_Place("PASSWORD", _ARGUMENTS + "-p" + _ARGUMENT, is_password),),
    "sshpass": (_Place("PASSWORD", " -p ?" + _ARGUMENT, is_password),),
    "login": (_Place("PASSWORD", f"(?= ){_ARGUMENTS}-p {_ARGUMENT}", is_password),),
    "identified": (_Place("PASSWORD", r" (?:with \w{1,40} )?by (?=')" + _ARGUMENT, is_password),),
}


def find_logins(text: str, lowered: str) -> Iterator[Hit]:
    for literal in _PLACES:
        if literal in lowered:
            for place in _PLACES[literal]:
                yield from _find_at(literal, place, text, lowered)
    if "@" in text and "@tcp(" in text:  # Go's MySQL address has no scheme to look for
        yield from _find_at(":", _Place("URL_PASSWORD", r"""([^\s:"'`]{8,80})@tcp\(""", is_password), text, lowered)


def _find_at(literal: str, place: _Place, text: str, lowered: str) -> Iterator[Hit]:
    for found in compiled(literal + place.rest).finditer(lowered):
        start, end = found.span(1)
        if place.is_real(text[start:end]):
            yield Hit(start, end, place.kind)
