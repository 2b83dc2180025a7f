"""The text of files that git holds. Their bytes decide what is text, whatever attributes say."""

import codecs
from collections.abc import AsyncIterator, Mapping

from manyeyes.core.problems import StopError, bad_input
from manyeyes.documents.diff_names import shown
from manyeyes.documents.text import NotTextError, decode
from manyeyes.workspace.git import Git

MOST_BYTES = 50_000_000
SNIFFED_BYTES = 8000  # as git does


def too_large(what: str) -> StopError:
    detail = f"{what} is over the limit of {MOST_BYTES // 10**6} MB"
    return bad_input(detail, "Leave files out with --exclude, or name the paths to review.")


def check_huge(name: str, size: int, start: bytes) -> None:
    """A file over the limit may only be a binary one."""
    if b"\0" not in start[:SNIFFED_BYTES] or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise too_large(f"{shown(name)} ({size / 10**6:,.0f} MB)")


async def read_blobs(git: Git, names: Mapping[str, str]) -> AsyncIterator[tuple[str, str | None]]:
    """For ids with their files' names: each id with its text, or with None if it is binary."""
    batches: list[dict[str, int]] = []
    room = -1
    for line in (await git.text("cat-file", "--batch-check", stdin=_listed(names))).splitlines():
        blob, *_, last = line.split()
        if not last.isdigit():
            raise bad_input(f"git lacks the content of {shown(names[blob])}", "Run `git fetch`, or `git fsck`.")
        if (size := int(last)) > MOST_BYTES:
            check_huge(names[blob], size, (await git.attempt("cat-file", "blob", blob, limit=SNIFFED_BYTES)).stdout)
            yield blob, None
            continue
        if size > room:
            batches.append({})
            room = MOST_BYTES
        batches[-1][blob], room = size, room - size
    for batch in batches:
        data, end = await git.data("cat-file", "--batch", stdin=_listed(batch)), -1
        for blob, size in batch.items():
            start = data.index(b"\n", end + 1) + 1
            end = start + size
            yield blob, _text(data[start:end])


def _listed(blobs: Mapping[str, object]) -> bytes:
    return "".join(f"{blob}\n" for blob in blobs).encode()


def _text(data: bytes) -> str | None:
    try:
        return decode(data)
    except NotTextError:
        # What git would show as text is shown, with the bytes of an unknown encoding spelled out.
        return None if b"\0" in data[:SNIFFED_BYTES] else data.decode("utf-8", "backslashreplace")
