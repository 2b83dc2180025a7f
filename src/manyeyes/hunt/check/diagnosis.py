"""What one hunt's files say, whoever wrote them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.problems import bad_input
from manyeyes.documents.text import decode

BUCKETS = {  # in the order in which they are worth mending
    "D": "the job did not run lately, or did not finish",
    "A": "discovery failed",
    "B": "preflight failed",
    "E": "lanes collided on one CLI",
    "C": "lanes failed",
}
MOST_BYTES = 4_000_000


class FileLine(NamedTuple):
    file: str
    number: int | None  # None for a fact about the file, or a field of its JSON
    text: str


@dataclass
class Diagnosis:
    ours: bool
    report: Path | None = None
    ran_at: float | None = None
    since: float | None = None
    targets: list[str] = field(default_factory=list)
    starts: dict[str, float] = field(default_factory=dict)  # a target's own window, where the hunt caught up
    listed: dict[str, int] = field(default_factory=dict)  # how many merged PRs the hunt saw in a target
    prs: int | None = None
    prs_line: list[FileLine] = field(default_factory=list)
    hints: list[FileLine] = field(default_factory=list)  # GitHub's errors in other reports of that minute
    evidence: dict[str, list[FileLine]] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)  # failures that fit no bucket
    doubts: list[str] = field(default_factory=list)
    fixes: dict[str, str] = field(default_factory=dict)  # our own hunt's advice, by bucket; "" for a fault
    sizes: dict[str, int] = field(default_factory=dict)

    def show(self, bucket: str, *lines: FileLine) -> None:
        if lines:
            self.evidence[bucket] = list(dict.fromkeys([*self.evidence.get(bucket, []), *lines]))


def text_of(path: Path) -> str:
    """In any encoding, without colours. Of a huge file, both ends."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES)
            if (size := path.stat().st_size) > MOST_BYTES:
                file.seek(max(MOST_BYTES, (size - MOST_BYTES) // 4 * 4))  # on a boundary of wide characters
                data += file.read(MOST_BYTES)
    except OSError as error:
        raise bad_input(f"cannot read {path}: {error.strerror}", "Check the path and its permissions.") from None
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", decode(data))


def lines_of(path: Path) -> list[FileLine]:
    numbered = enumerate(text_of(path).split("\n"), 1)
    return [FileLine(path.name, number, text.strip()) for number, text in numbered if text.strip()]


def matching(pattern: re.Pattern[str], lines: list[FileLine]) -> list[FileLine]:
    return [line for line in lines if pattern.search(line.text)]
