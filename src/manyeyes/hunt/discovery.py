"""What was merged. A target yields a list or raises StopError: an error never becomes an empty list."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.lookup import count_at, text_at
from manyeyes.core.places import expand
from manyeyes.core.problems import bad_input
from manyeyes.forges.github.client import GitHub
from manyeyes.forges.github.errors import unexpected
from manyeyes.workspace.git import Git

SECONDS_IN = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_PAGE = 100


class Target(NamedTuple):
    name: str  # owner/repo, or the absolute path of a local repository
    local: bool

    @property
    def label(self) -> str:
        return Path(self.name).name if self.local else self.name


class MergedPull(NamedTuple):
    """A merged pull request or, in a local repository, a first-parent commit."""

    id: str  # the number, or the commit's hash
    title: str
    url: str
    merged_at: float

    def label(self, target: Target) -> str:
        return f"{target.label}@{self.id[:8]}" if target.local else f"{target.label}#{self.id}"


class Discovery(NamedTuple):
    pulls: list[MergedPull]
    head: str = ""


def parse_target(text: str) -> Target:
    path = expand(text)
    if path.is_dir() or text.startswith((".", "/", "~")):
        return Target(str(path.resolve()), local=True)
    if found := re.fullmatch(r"(?:https://github\.com/)?([\w-]+/[\w.-]+?)(?:\.git)?/?", text, re.ASCII):
        return Target(found[1], local=False)
    raise bad_input(
        f"'{text}' is neither owner/repo nor a folder", "Give owner/repo, or the path of a local repository."
    )


def parse_since(text: str, now: float) -> float:
    if found := re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([mhdw])(?:in|inutes?|ours?|ays?|eeks?)?", text.strip().lower()):
        return max(0, now - float(found[1]) * SECONDS_IN[found[2]])
    if (moment := timestamp(text)) is not None and moment < now:
        return moment
    raise bad_input(
        f"--since {text} is neither a length of time nor a past date", "Write it like 12h, 2d, 1w or 2026-12-01."
    )


def timestamp(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


async def discover(target: Target, since: float, github: GitHub, last_head: str = "") -> Discovery:
    """Oldest first."""
    if target.local:
        return await _commits(Git(Path(target.name)), since, last_head)
    pulls, listed = await _merged(github, target.name, since)
    if listed >= _PAGE:  # a row that moves between two pages is listed twice, or not at all
        pulls |= (await _merged(github, target.name, since))[0]
    return Discovery(sorted(pulls.values(), key=lambda pull: pull.merged_at))


async def _merged(github: GitHub, repo: str, since: float) -> tuple[dict[str, MergedPull], int]:
    """With the number of rows, merged or not, that were updated in the window."""
    pulls, listed = {}, 0
    async for row in github.pages(f"/repos/{repo}/pulls?state=closed&sort=updated&direction=desc&per_page={_PAGE}"):
        number = count_at(row, "number")
        updated, merged = timestamp(text_at(row, "updated_at")), timestamp(text_at(row, "merged_at"))
        if number is None or updated is None or "merged_at" not in row or (row["merged_at"] and merged is None):
            raise unexpected("a list of pull requests")
        if updated < since:
            break
        listed += 1
        if merged and merged >= since:
            pulls[str(number)] = MergedPull(str(number), text_at(row, "title"), text_at(row, "html_url"), merged)
    return pulls, listed


async def _commits(git: Git, since: float, last_head: str) -> Discovery:
    await git.top()
    if not (head := await git.find_commit("HEAD")):
        if await git.text("rev-list", "--all", "--max-count=1"):
            raise bad_input(f"HEAD of {git.folder} names no commit", "Check out the branch that is to be reviewed.")
        return Discovery([])
    # A fast-forward brings commits whose dates lie before the window, so what is new since the last hunt counts too.
    spans = [head] + ([f"{last_head}..{head}"] if last_head and await git.find_commit(last_head) else [])
    pulls: dict[str, MergedPull] = {}
    for span in spans:
        listing = await git.text("rev-list", "--first-parent", "--reverse", "--format=%H %ct %s", span)
        for commit, moment, title in re.findall(r"(?m)^([0-9a-f]{40,64}) (\d+) (.*)$", listing):
            if span != head or int(moment) >= since:
                pulls[commit] = MergedPull(commit, title, "", int(moment))
    await _refuse_cut_history(git, head, pulls)
    return Discovery(sorted(pulls.values(), key=lambda pull: pull.merged_at), head)


async def _refuse_cut_history(git: Git, head: str, pulls: dict[str, MergedPull]) -> None:
    """A shallow clone that ends inside the window would hide the commits before its end."""
    if pulls and (await git.text("rev-parse", "--is-shallow-repository")).strip() == "true":
        oldest = (await git.text("rev-list", "--first-parent", "--max-parents=0", head)).strip()
        if oldest in pulls:
            raise bad_input(
                f"{git.folder} is a shallow clone that ends inside the window",
                "Run `git fetch --unshallow` there; in Actions, check out with fetch-depth: 0.",
            )
