"""The figures in a loosely worded report."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from manyeyes.hunt.check.file_lines import FileLine
from manyeyes.hunt.window import SECONDS_IN, timestamp

_MOST_IN_A_LINE = 2000

_PRS = r"(?:PRs?|pull[ -]requests?)"
_DONE = r"(?:merged|reviewed|scanned|found|checked|analy[sz]ed|discovered|examined|count|total|new|recent(?:ly)?)"
_PR_COUNTS = (
    rf"\b{_PRS}(?:[ _]{_DONE})*(?: ?\([^)]{{0,40}}\))? ?[:=|] ?(\d{{1,6}}|none)\b",  # PRs reviewed: 4
    rf"(?<![\w#/.-])(\d{{1,6}}|no|zero) (?:{_DONE} )*{_PRS}\b",  # 4 merged pull requests
    rf"\b{_PRS}(?: {_DONE})* \((\d{{1,6}})\)",  # PRs reviewed (4)
)

_SHARE = r"(?P<failed>\d{1,3}) ?(?:/|of) ?(?P<total>\d{1,3})"
_FAILURE_COUNTS = (
    rf"\bfail\w*[^\d,;]{{0,30}}{_SHARE}",  # Failures: 1/3
    rf"{_SHARE}[a-z ]{{1,25}}fail",  # 1 of 3 agents failed
)

_WINDOW = r"\b(?:window|look[ _-]?back|since|period|range|last|past|from)"
_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:?\d\d)?)?"
_LENGTH = r"(?P<number>\d{1,4}(?:\.\d+)?)[ -]?(?P<unit>h|d|w)(?:ours?|rs?|ays?|eeks?)?\b"
_WINDOW_DATE = rf"{_WINDOW}[a-z :=|(]{{0,20}}(?P<date>{_DATE})"  # since 2026-12-01
_WINDOW_LENGTHS = (
    rf"{_WINDOW}[a-z :=|(]{{0,20}}{_LENGTH}",  # last 2 days
    rf"{_LENGTH} (?:window|look-?back)",  # 48h window
    rf"{_WINDOW}[ _(]{{1,2}}(?P<unit>hours|days)\)? ?[:=|] ?(?P<number>\d{{1,4}})",  # lookback_days: 2
)
_SHORTEST_WINDOW = 3600  # a later time is that of the report itself

_REPO = r"[A-Za-z0-9][\w-]*/[\w.-]*\w"
_REPOS_LABEL = re.compile(r"(?:^\W*|[,;|.] )(?:repo(?:s|sitory|sitories)?|targets?)\b(?P<rest>[^;]*)", re.IGNORECASE)
_REPO_AFTER_LABEL = re.compile(rf"(?<![\w/.-])({_REPO})(?![\w/])")
_REPO_AS_LIST_ITEM = re.compile(rf"(?:[-+|]|\d+\.)? ?\[?({_REPO})(?![\w/])")
_REPO_MENTIONS = (
    re.compile(rf"github\.com/({_REPO})"),
    re.compile(rf"(?<![\w/])({_REPO})#\d"),
    re.compile(rf"\A.*?(?<![\w/.])({_REPO})(?![\w/])"),  # in the title
)
_REPO_IN_SENTENCE = re.compile(rf"\b(?:in|for|across) ({_REPO})(?![\w/])")
_NOT_A_REPO = re.compile(r"[\d/]+|n/a|and/or", re.IGNORECASE)

_TABLE_RULE = re.compile(r"\|[-:| ]+")
_FIGURE_CELL = re.compile(r"[\d/* ]+")


class PrCount(NamedTuple):
    number: int
    line: FileLine


class FailureCount(NamedTuple):
    """How many lanes failed, and of how many."""

    failed: int
    total: int
    line: FileLine


def pr_count(lines: Sequence[FileLine]) -> PrCount | None:
    for match, line in _matches(lines, *_PR_COUNTS):
        figure = match[1]
        number = int(figure) if figure.isdecimal() else 0
        return PrCount(number, line)
    return None


def failure_count(lines: Sequence[FileLine]) -> FailureCount | None:
    for match, line in _matches(lines, *_FAILURE_COUNTS):
        return FailureCount(int(match["failed"]), int(match["total"]), line)
    return None


def window_start(lines: Sequence[FileLine], ran_at: float) -> float | None:
    for match, _ in _matches(lines, _WINDOW_DATE):
        start = timestamp(match["date"])
        if start is None or "last run" in match[0].lower():
            continue
        if start < ran_at - _SHORTEST_WINDOW:
            return start
    for match, _ in _matches(lines, *_WINDOW_LENGTHS):
        unit = match["unit"][0].lower()
        return ran_at - float(match["number"]) * SECONDS_IN[unit]
    return None


def repositories(lines: Sequence[FileLine]) -> list[str]:
    """A file's path has the same shape as owner/repo, so the surest places are tried first."""
    texts = [_plain(line.text) for line in lines]
    labelled = _distinct_repositories(_names_under_a_label(texts))
    if labelled:
        return labelled

    whole = "\n".join(texts)
    names = []
    for pattern in _REPO_MENTIONS:
        names += pattern.findall(whole)
    mentioned = _distinct_repositories(names)
    if mentioned:
        return mentioned
    return _distinct_repositories(_REPO_IN_SENTENCE.findall(whole))


def _names_under_a_label(texts: Sequence[str]) -> list[str]:
    """Those after a label such as `Repos:`, on its line or in a list below it."""
    names = []
    in_list = False
    for text in texts:
        text = text.replace("https://github.com/", "")
        label = _REPOS_LABEL.search(text)
        item = _REPO_AS_LIST_ITEM.match(text)
        if label:
            names += _REPO_AFTER_LABEL.findall(label["rest"])
            in_list = True
        elif in_list and item:
            names.append(item[1])
        else:
            in_list = False
    return names


def _distinct_repositories(names: Sequence[str]) -> list[str]:
    by_lower_case = {}
    for name in names:
        if not _NOT_A_REPO.fullmatch(name):
            repo = name.removesuffix(".git")
            by_lower_case[repo.lower()] = repo
    return list(by_lower_case.values())


def _matches(lines: Sequence[FileLine], *patterns: str) -> Iterator[tuple[re.Match[str], FileLine]]:
    """Each match with the line that holds its figure. All those of one pattern come before the next pattern's."""
    for pattern in patterns:
        for text, line in _statements(lines):
            match = re.search(pattern, _plain(text), re.IGNORECASE)
            if match:
                yield match, line


def _statements(lines: Sequence[FileLine]) -> Iterator[tuple[str, FileLine]]:
    """Each line and, for the first row of a table, each figure as `heading: figure`."""
    for index, line in enumerate(lines):
        yield line.text, line

        below = lines[index + 1 : index + 3]
        if len(below) < 2:
            continue
        rule, first_row = below
        if not _TABLE_RULE.fullmatch(rule.text):
            continue
        headings = line.text.split("|")
        cells = first_row.text.split("|")
        for heading, cell in zip(headings, cells, strict=False):
            if _FIGURE_CELL.fullmatch(cell):
                yield f"{heading}: {cell}", first_row


def _plain(text: str) -> str:
    """Without Markdown's emphasis, and with single spaces."""
    unmarked = re.sub(r"[*`]", "", text[:_MOST_IN_A_LINE])
    return " ".join(unmarked.split())
