"""Whether the URLs that the answers cite exist. Only a server's own word, or a name that is gone, makes one dead."""

import asyncio
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from urllib.parse import unquote_plus, urldefrag, urljoin

from manyeyes.core.held import held_values
from manyeyes.core.patterns import lazy
from manyeyes.core.result import (
    CitedLink,
    LinkStatus,
)
from manyeyes.core.wording import printable, shorten
from manyeyes.drivers.http import NetworkError
from manyeyes.drivers.public_web import Connector, NoSuchHostError, RefusedError, Resolver, connect, resolve, visit
from manyeyes.privacy.personal.find import find_personal
from manyeyes.privacy.secrets.find import find_secrets, mask_secrets
from manyeyes.privacy.terms import find_terms

MOST_LINKS = 40
MOST_REDIRECTS = 5
LONGEST_URL = 2000
AT_ONCE = 8
SECONDS = 10.0  # for one link with its redirects, so that all take less than a minute

_URL = lazy(
    r"""(?ix) https?:// (?: [^\s<>"`|\\()\[\]\x00-\x1f\x7f-\x9f“”‘’«»—…，。、；（）「」]
    | \\?\[ [^\s\[\]]{0,80} \] | \( [^\s()]{0,200} \) | \\_ )++"""
)
_TEMPLATE = lazy(r"[{}]|\$[A-Z(]|\.\.\.|%s\b|/:[a-z]|(?i:your_|\[[a-z_]+_\d+\])|[A-Z]{3}_\d{1,3}\b")
_EXAMPLE = lazy(r"(?i)https?://([^/?#]*\.)?(example(\.(com|org|net))?|test|invalid)\.?(:\d+)?([/?#]|$)")
_NO_HOST = "the host name does not resolve"


async def check_links(
    answers: Mapping[str, str],
    held: Mapping[str, str] | None = None,
    terms: Sequence[str] = (),
    *,
    resolver: Resolver = resolve,
    connector: Connector = connect,
) -> list[CitedLink]:
    """`answers` is the text by channel. `held` and `terms` are the redactor's: a URL that holds one is not fetched."""
    checker = _Checker(held_values(os.environ) if held is None else held, terms, resolver, connector)
    cited = {channel: dict.fromkeys(urls_in(mask_secrets(text, checker.held))) for channel, text in answers.items()}
    # The channels take turns, so that one long list does not use up the others' share.
    urls = list(dict.fromkeys(url for turn in zip_longest(*cited.values()) for url in turn if url))
    verdicts: dict[str, tuple[LinkStatus, str]] = {
        url: ("unchecked", f"not fetched: {reason}") for url in urls if (reason := checker.objection(url))
    }
    wanted = [url for url in urls if url not in verdicts][:MOST_LINKS]
    slots = asyncio.Semaphore(AT_ONCE)
    verdicts |= zip(wanted, await asyncio.gather(*(checker.check(url, slots) for url in wanted)), strict=True)
    links = []
    for url in urls:
        status, detail = verdicts.get(url, ("unchecked", f"not fetched: over the limit of {MOST_LINKS} links"))
        if detail == _NO_HOST and checker.online:
            status = "dead"
        channels = tuple(channel for channel, found in cited.items() if url in found)
        detail = printable(shorten(mask_secrets(detail, checker.held), 300))
        links.append(CitedLink(url=shorten(url, LONGEST_URL), status=status, detail=detail, channels=channels))
    return links


def urls_in(text: str) -> Iterator[str]:
    for found in _URL.finditer(text):
        url = found[0].replace("\\", "")
        if re.search(r"[/=](<|…|\.\.\..?)$", url + text[found.end() : found.end() + 1], re.DOTALL):
            yield url.rstrip(".") + "..."  # the rest is left to the reader
        elif not (url := re.sub(r"(?<=[./])\[\d{1,3}\]$", "", url).rstrip(".,;:!?'*")).endswith("//"):
            yield url


@dataclass
class _Checker:
    held: Mapping[str, str]
    terms: Sequence[str]
    resolver: Resolver
    connector: Connector
    online: bool = False  # some server has answered

    def objection(self, url: str) -> str:
        if len(url) > LONGEST_URL:
            return "too long"
        for text in dict.fromkeys((url, unquote_plus(url), unquote_plus(unquote_plus(url)))):
            if "[REDACTED" in text.upper() or find_secrets(text, self.held):
                return "it holds a secret"
            if find_personal(text) or (self.terms and find_terms(f"{text} {re.sub('[-_./]', ' ', text)}", self.terms)):
                return "it holds personal data or a masked term"
            if _TEMPLATE.search(text.replace("...", "", "/compare/" in text)):
                return "it holds a placeholder"
        return "an example address" if _EXAMPLE.match(url) else ""

    async def check(self, url: str, slots: asyncio.Semaphore) -> tuple[LinkStatus, str]:
        try:
            async with slots, asyncio.timeout(SECONDS):
                return await self._follow(url)
        except TimeoutError:
            return "unchecked", f"no answer within {SECONDS:g} seconds"
        except NoSuchHostError:
            return "unchecked", _NO_HOST
        except RefusedError as refusal:
            return "unchecked", f"not fetched: {refusal}"
        except ValueError:
            return "unchecked", "not fetched: not a valid URL"
        except NetworkError as error:
            return "unchecked", f"could not connect: {error}"

    async def _follow(self, cited: str) -> tuple[LinkStatus, str]:
        url, moved = urldefrag(cited).url, False
        for _ in range(MOST_REDIRECTS + 1):
            status, location = await visit(url, self.resolver, self.connector)
            self.online = True
            if 200 <= status < 300:
                return ("moved", f"to {url}") if moved else ("live", f"HTTP {status}")
            if status not in (301, 302, 303, 307, 308) or not location:
                return "dead" if status in (404, 410) else "unchecked", f"HTTP {status}"
            before, url = url, urldefrag(urljoin(url, location)).url
            if reason := self.objection(url):
                raise RefusedError(f"where it redirects, {reason}")
            moved = moved or _page(url) != _page(before)
        return "unchecked", f"more than {MOST_REDIRECTS} redirects"


def _page(url: str) -> str:
    """A change to https, to www or to a closing slash is no move."""
    return re.sub(r"(?i)^https?://(www\.)?", "", url).rstrip("/")
