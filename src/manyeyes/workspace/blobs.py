"""The text of files that git holds. Their bytes decide what is text, whatever attributes say."""

from collections.abc import AsyncIterator, Mapping

from manyeyes.core.problems import StopError, bad_input
from manyeyes.documents.diff_names import shown
from manyeyes.documents.limits import MB, MOST_INPUT
from manyeyes.documents.text import NotTextError, decode, is_binary
from manyeyes.workspace.git import Git

SNIFFED_BYTES = 8000  # as git does


def too_large(what: str) -> StopError:
    detail = f"{what} is over the limit of {MOST_INPUT // MB} MB"
    return bad_input(detail, "Leave files out with --exclude, or name the paths to review.")


def check_huge(name: str, size: int, start: bytes) -> None:
    """A file over the limit may only be a binary one."""
    if not is_binary(start[:SNIFFED_BYTES]):
        raise too_large(f"{shown(name)} ({size / MB:,.0f} MB)")


async def read_blobs(git: Git, names: Mapping[str, str]) -> AsyncIterator[tuple[str, str | None]]:
    """For ids with their files' names: each id with its text, or with None if it is binary."""
    batches: list[dict[str, int]] = []
    room = -1
    for line in (await git.text("cat-file", "--batch-check", stdin=_listed(names))).splitlines():
        blob, *_, last = line.split()
        if not last.isdigit():
            raise bad_input(f"git lacks the content of {shown(names[blob])}", "Run `git fetch`, or `git fsck`.")
        if (size := int(last)) > MOST_INPUT:
            check_huge(names[blob], size, (await git.attempt("cat-file", "blob", blob, limit=SNIFFED_BYTES)).stdout)
            yield blob, None
            continue
        if size > room:
            batches.append({})
            room = MOST_INPUT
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
        return None
