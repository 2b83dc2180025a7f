"""A pull request as material."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from manyeyes.core.lookup import Json, count_at, text_at
from manyeyes.core.wording import count, printable, shorten
from manyeyes.documents.diff import BINARY, read_diff
from manyeyes.documents.diff_names import file_header, shown
from manyeyes.documents.exclude import Excluder
from manyeyes.documents.limits import MOST_INPUT
from manyeyes.documents.material import LeftOut, Material
from manyeyes.drivers.http import Http
from manyeyes.forges.github.client import DIFF, GitHub, GitHubError, api_url_in, unexpected
from manyeyes.forges.github.pull_reference import find_pull
from manyeyes.workspace.blobs import too_large
from manyeyes.workspace.changes import reviewable

_READINGS = 2  # a push may land between the calls
_MOST_LISTED = 3000  # files of one pull request
_EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"
_FACTS = {"added": ["new file mode 100644"], "removed": ["deleted file mode 100644"]}
# The list of files describes a binary file and a huge text alike, so only the name tells them apart.
_BINARY_NAME = re.compile(
    r"(?i)\.(a?png|jpe?g|gif|webp|avif|heic|ico|icns|bmp|tiff?|psd|pdf|(doc|xls|ppt)x?|od[tsp]|zip|t?gz|bz2|xz|zst|7z"
    r"|tar|[jwa]ar|whl|woff2?|[ot]tf|eot|mp[34]|mov|webm|wav|ogg|flac|exe|dll|so|dylib|[ao]|class|pyc|wasm|bin"
    r"|sqlite3?|db|parquet|npy|npz|pkl|onnx|mo)$"
)


async def read_pull_request(
    reference: str, folder: Path, environ: Mapping[str, str], token: str, exclude: Sequence[str] = ()
) -> Material:
    async with Http() as http:
        github = GitHub(http, api_url_in(environ), token)
        return reviewable(await read_pull(github, *await find_pull(reference, folder, environ), exclude))


async def read_pull(github: GitHub, repo: str, number: int, exclude: Sequence[str] = ()) -> Material:
    """Without pieces if there is nothing to review."""
    path = f"/repos/{repo}/pulls/{number}"
    pull = await github.get(path)
    for _ in range(_READINGS):
        head, changed = text_at(pull, "head", "sha"), count_at(pull, "changed_files")
        if not head and "number" not in pull and "title" not in pull:
            raise unexpected("a pull request")
        found = await _from_diff(github, path, Excluder(exclude))
        if not found or _files_in(found) < (changed or 1):
            found = await _from_files(github, path, Excluder(exclude))
            found = replace(found, left_out=(*found.left_out, *_unlisted(_files_in(found), changed)))
        if text_at(pull := await github.get(path), "head", "sha") == head:
            title = f"The pull request's title: {printable(shorten(text_at(pull, 'title'), 256))}"
            name = f"{repo}#{number} at {head[:12]}" if head else f"{repo}#{number}"
            return replace(found, name=name, notes=(title, *found.notes))
    raise GitHubError("vendor_error", f"{repo}#{number} kept changing while it was read", "Try again.")


def _files_in(material: Material) -> int:
    return len(material.pieces) + len(material.left_out)


def _unlisted(listed: int, changed: int | None) -> list[LeftOut]:
    """Without GitHub's own count, a list that is empty or as long as it can be proves nothing."""
    if changed is None:
        what = "" if 0 < listed < _MOST_LISTED else "any further files"
    else:
        what = count(changed - listed, "more file") if changed > listed else ""
    return [LeftOut(what, "GitHub does not list them; use --base in a clone", unread=True)] if what else []


async def _from_diff(github: GitHub, path: str, excluder: Excluder) -> Material | None:
    try:
        answer = await github.request("GET", path, accept=DIFF)
    except GitHubError as error:
        if error.status in (406, 422) or (error.status or 0) >= 500:  # too large, or too slow to make
            return None
        raise
    return read_diff(answer.body.decode("utf-8", "backslashreplace"), excluder)


async def _from_files(github: GitHub, path: str, excluder: Excluder) -> Material:
    patches, left_out, size = {}, {}, 0
    async for file in github.pages(f"{path}/files"):
        name, patch = text_at(file, "filename"), text_at(file, "patch")
        old = text_at(file, "previous_filename") or name
        if reason := excluder.reason(name, old):
            left_out[name] = LeftOut(shown(name), reason)
        elif patch and patch.count("\n+") + patch.count("\n-") >= (count_at(file, "changes") or 0):
            header = file_header(old, name, _FACTS.get(text_at(file, "status"), []), hunks=True)
            patches[name] = header + patch.removesuffix("\n") + "\n"
            if (size := size + len(patch)) > MOST_INPUT:
                raise too_large("the diff")
        else:
            left_out[name] = _without_patch(file)
    found = read_diff("".join(patches.values()), excluder) or Material("")
    return replace(found, left_out=(*found.left_out, *left_out.values()))


def _without_patch(file: Json) -> LeftOut:
    name = shown(text_at(file, "filename"))
    if not count_at(file, "changes"):
        if _BINARY_NAME.search(name):
            return LeftOut(name, BINARY)
        if text_at(file, "status") == "renamed":
            return LeftOut(name, "renamed, with no changed line")
        if text_at(file, "sha") == _EMPTY_BLOB:
            return LeftOut(name, "empty file")
    return LeftOut(name, "GitHub gives no whole patch for it; use --base in a clone", unread=True)
