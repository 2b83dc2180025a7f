"""Which pull request the user means."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from manyeyes.core.channel import is_loopback
from manyeyes.core.problems import StopError, bad_input
from manyeyes.forges.github.client import api_url_in
from manyeyes.workspace.git import Git

REPO = r"(?P<repo>\w[\w-]*/(?!\.\.?(?![\w.-]))[\w.-]+?)"
_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"
_URL = rf"(?:https?://)?(?P<host>[\w.-]+)(?::\d+)?/{REPO}/pull/{_NUMBER}(?:[/?#].*|\.diff|\.patch)?"
_REMOTE = rf"(?:(?P<scheme>[\w+]+)://)?(?:[^/]*@)?(?P<host>[\w.-]+)(?(scheme)(?::\d+)?/|:/?){REPO}(?:\.git)?/?"
_FORMS = "Give a number, OWNER/REPO#NUMBER, or the pull request's URL."


async def find_pull(reference: str, folder: Path, environ: Mapping[str, str] = os.environ) -> tuple[str, int]:
    """The repository and the number. A URL's host is only compared with the API's, and never called."""
    reference = reference.strip()
    if found := re.fullmatch(rf"(?:{REPO}#|#)?{_NUMBER}", reference, re.ASCII):
        return found["repo"] or await find_repo(folder, environ), int(found["number"])
    if not (found := re.fullmatch(_URL, reference, re.ASCII)):
        raise bad_input("--pr names no pull request", _FORMS)
    if not _serves(api_url_in(environ), host := found["host"]):
        fix = f"If you trust {host} with your token, set GITHUB_API_URL to its API (https://{host}/api/v3)."
        fix = "Unset GITHUB_API_URL." if host == "github.com" else fix
        raise bad_input(f"the pull request is on {host}, which is not the GitHub in use", fix)
    return found["repo"], int(found["number"])


async def find_repo(folder: Path, environ: Mapping[str, str] = os.environ) -> str:
    """From the origin remote, or else GITHUB_REPOSITORY. The remote's URL may hold a password, so it is not shown."""
    try:
        found = re.fullmatch(_REMOTE, await Git(folder, environ).text("remote", "get-url", "origin"), re.ASCII)
        why = "the remote 'origin' is not on the GitHub in use (GITHUB_API_URL)"
    except StopError as error:
        found, why = None, str(error)
    if found:
        alias = not (found["scheme"] or "").startswith("http") and re.fullmatch(
            r"\w[^.]*|github\.com[-_].*", found["host"]
        )
        if alias or _serves(api_url_in(environ), found["host"]):
            return found["repo"]
    if named := re.fullmatch(REPO, environ.get("GITHUB_REPOSITORY", ""), re.ASCII):
        return named["repo"]
    raise bad_input(f"cannot tell which repository is meant: {why}", "Give OWNER/REPO#NUMBER, or the URL.")


def _serves(api_url: str, host: str) -> bool:
    """A server on this machine is taken for a proxy of github.com."""
    site = re.sub(r"^(www|ssh)\.", "", host.lower())
    return urlsplit(api_url).hostname in (site, f"api.{site}") or (site == "github.com" and is_loopback(api_url))
