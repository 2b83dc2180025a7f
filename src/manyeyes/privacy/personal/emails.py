"""Finds email addresses, and passes the other things that hold an at sign."""

import re
from collections.abc import Iterator
from functools import cache

from manyeyes.privacy.hit import Hit

_LETTER = r"A-Za-z0-9\u00c0-\u024f\u0370-\u052f"  # not Chinese, which has no space to end an address
# Any ending would take in `matrix@self.weights` and `icon@2x.png`. Two letters are a country.
_ENDINGS = """com org net edu gov mil int info biz name pro mobi aero coop museum jobs travel asia cat tel post app dev
xyz online site tech store shop blog cloud email mail live life world today news media agency company digital design
studio solutions services systems software network group team global consulting legal law health care clinic finance
capital ventures partners bank insurance academy school university education institute foundation church club social
space website top vip icu one art page link work works zone ninja guru expert rocks photography engineering energy
berlin london paris nyc tokyo wien swiss scot wales eus bayern hamburg amsterdam africa family house land city center
international marketing management technology business community games example test invalid local internal corp lan
рус сайт онлайн укр"""
_NOT_COUNTRIES = ("js", "ts", "py", "rb", "cs", "db", "gz", "xz", "md")


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    endings = "|".join(_ENDINGS.split())
    domain = (
        rf"@(?<=[{_LETTER}_]@)(?:[{_LETTER}-]{{1,63}}+\.){{1,6}}((?i:{endings})|[a-z]{{2}}|[A-Z]{{2}}|рф)"
        rf"(?![{_LETTER}]|\([a-z_.]*\)|\.(?:png|jpe?g|svg|js|py|tgz|service)\b)"
    )
    reversed_name = rf"(?:(?![nrt]\\)[{_LETTER}_.%+-]|(?<=[a-zA-Z])'(?=[OoDd](?:[nrt]\\|(?![a-zA-Z])))){{1,64}}"
    login = r"(?:://[^\s/@,\"']{0,80}|\b(?:ssh|scp|sftp|rsync)(?: -\w+)* )\Z"
    return re.compile(domain), re.compile(reversed_name), re.compile(login)


def find_emails(text: str) -> Iterator[Hit]:
    domain, reversed_name, login = _patterns()
    for found in domain.finditer(text):
        at, end = found.span()
        backwards = reversed_name.match(text[max(at - 66, 0) : at][::-1])
        name = backwards[0][::-1].lstrip("_.%+-") if backwards else ""
        start = at - len(name)
        is_file = found[1] in _NOT_COUNTRIES and not found[0].endswith((".com.py", "mail.md"))
        is_login = name in ("git", "hg") or text.startswith((":/", ":~"), end)
        if name and not (is_file or is_login or login.search(text, max(start - 40, 0), start)):
            yield Hit(start, end, "EMAIL")
