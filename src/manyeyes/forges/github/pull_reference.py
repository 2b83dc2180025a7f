"""Which pull request the user means."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from manyeyes.core.channel import is_loopback
from manyeyes.core.problems import StopError, bad_input
from manyeyes.forges.github.client import api_url_in
from manyeyes.workspace.git import Git

_REPO = r"(?P<repo>\w[\w-]*/(?!\.\.?(?![\w.-]))[\w.-]+?)"  # OWNER/NAME, where the name is neither . nor ..
_NUMBER = r"(?P<number>[1-9][0-9]{0,9})"
_HOST = r"(?P<host>[\w.-]+)"
_SHORT_FORM = rf"(?:{_REPO}#|#)?{_NUMBER}"
_PULL_URL = rf"(?:https?://)?{_HOST}(?::\d+)?/{_REPO}/pull/{_NUMBER}(?:[/?#].*|\.diff|\.patch)?"
# A remote is written as scheme://user@host:port/OWNER/NAME.git, or as user@host:OWNER/NAME.git.
_REMOTE_URL = rf"(?:(?P<scheme>[\w+]+)://)?(?:[^/]*@)?{_HOST}(?(scheme)(?::\d+)?/|:/?){_REPO}(?:\.git)?/?"
_SSH_ALIAS = r"\w[^.]*|github\.com[-_].*"  # such as `work` or `github.com-work`


class PullReference(NamedTuple):
    repo: str  # OWNER/NAME
    number: int

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    @property
    def api_path(self) -> str:
        return f"/repos/{self.repo}/pulls/{self.number}"


async def find_pull(reference: str, folder: Path, environ: Mapping[str, str] = os.environ) -> PullReference:
    """Reads the value of --pr. A URL's host is only compared with the API's, and never called."""
    reference = reference.strip()
    short = re.fullmatch(_SHORT_FORM, reference, re.ASCII)
    if short:
        repo = short["repo"]
        if not repo:
            repo = await _repo_of_folder(folder, environ)
        return PullReference(repo, int(short["number"]))

    url = re.fullmatch(_PULL_URL, reference, re.ASCII)
    if not url:
        raise bad_input("--pr names no pull request", "Give a number, OWNER/REPO#NUMBER, or the pull request's URL.")
    host = url["host"]
    if not _is_github_in_use(host, environ):
        if host == "github.com":
            fix = "Unset GITHUB_API_URL."
        else:
            fix = f"If you trust {host} with your token, set GITHUB_API_URL to its API (https://{host}/api/v3)."
        raise bad_input(f"the pull request is on {host}, which is not the GitHub in use", fix)
    return PullReference(url["repo"], int(url["number"]))


async def _repo_of_folder(folder: Path, environ: Mapping[str, str]) -> str:
    """From the origin remote, or else GITHUB_REPOSITORY. The remote's URL may hold a password, so it is not shown."""
    git = Git(folder, environ)
    try:
        remote_url = await git.text("remote", "get-url", "origin")
    except StopError as error:
        why_not = str(error)
    else:
        repo = _repo_of_remote(remote_url, environ)
        if repo:
            return repo
        why_not = "the remote 'origin' is not on the GitHub in use (GITHUB_API_URL)"

    repo = environ.get("GITHUB_REPOSITORY", "")
    if re.fullmatch(_REPO, repo, re.ASCII):
        return repo
    raise bad_input(f"cannot tell which repository is meant: {why_not}", "Give OWNER/REPO#NUMBER, or the URL.")


def _repo_of_remote(remote_url: str, environ: Mapping[str, str]) -> str | None:
    """None if the remote is not on the GitHub in use. An alias from ssh's configuration is taken to be."""
    remote = re.fullmatch(_REMOTE_URL, remote_url, re.ASCII)
    if not remote:
        return None
    host = remote["host"]
    scheme = remote["scheme"] or "ssh"
    is_alias = not scheme.startswith("http") and re.fullmatch(_SSH_ALIAS, host)
    if is_alias or _is_github_in_use(host, environ):
        return remote["repo"]
    return None


def _is_github_in_use(host: str, environ: Mapping[str, str]) -> bool:
    """A server on this machine is taken for a proxy of github.com."""
    api_url = api_url_in(environ)
    api_host = urlsplit(api_url).hostname
    site = re.sub(r"^(www|ssh)\.", "", host.lower())
    if api_host in (site, f"api.{site}"):
        return True
    return site == "github.com" and is_loopback(api_url)
