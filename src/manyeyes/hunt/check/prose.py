"""The figures in a loosely worded report."""

import re
from collections.abc import Iterator, Sequence

from manyeyes.hunt.check.diagnosis import FileLine
from manyeyes.hunt.discovery import timestamp

_PRS = r"(?:PRs?|pull[ -]requests?)"
_DONE = r"(?:merged|reviewed|scanned|found|checked|analy[sz]ed|discovered|examined|count|total|new|recent(?:ly)?)"
_PR_COUNTS = (
    rf"\b{_PRS}(?:[ _]{_DONE})*(?: ?\([^)]{{0,40}}\))? ?[:=|] ?(\d{{1,6}}|none)\b",
    rf"(?<![\w#/.-])(\d{{1,6}}|no|zero) (?:{_DONE} )*{_PRS}\b",
    rf"\b{_PRS}(?: {_DONE})* \((\d{{1,6}})\)",
)
_FAILURES = (r"\bfail\w*[^\d,;]{0,30}(\d{1,3}) ?(?:/|of) ?(\d{1,3})", r"(\d{1,3}) ?(?:/|of) ?(\d{1,3})[a-z ]{1,25}fail")
_LENGTH = r"(\d{1,4}(?:\.\d+)?)[ -]?(h|d|w)(?:ours?|rs?|ays?|eeks?)?\b"
_WINDOW = r"\b(?:window|look[ _-]?back|since|period|range|last|past|from)"
_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?(?:Z|[+-]\d\d:?\d\d)?)?"
_REPO = r"[A-Za-z0-9][\w-]*/[\w.-]*\w"
_SECONDS = {"h": 3600, "d": 86_400, "w": 604_800}


def pr_count(lines: Sequence[FileLine]) -> tuple[int, FileLine] | None:
    for pattern in _PR_COUNTS:
        for found, line in _search(pattern, lines):
            return int(found[1]) if found[1].isdecimal() else 0, line
    return None


def failed_lanes(lines: Sequence[FileLine]) -> tuple[int, int, FileLine] | None:
    for pattern in _FAILURES:
        for found, line in _search(pattern, lines):
            return int(found[1]), int(found[2]), line
    return None


def window_start(lines: Sequence[FileLine], ran_at: float) -> float | None:
    for found, _ in _search(rf"{_WINDOW}[a-z :=|(]{{0,20}}({_DATE})", lines):
        if (
            (moment := timestamp(found[1])) is not None
            and moment < ran_at - 3600
            and "last run" not in found[0].lower()
        ):
            return moment
    for pattern in (rf"{_WINDOW}[a-z :=|(]{{0,20}}{_LENGTH}", rf"{_LENGTH} (?:window|look-?back)"):
        for found, _ in _search(pattern, lines):
            return ran_at - float(found[1]) * _SECONDS[found[2].lower()]
    for found, _ in _search(rf"{_WINDOW}[ _(]{{1,2}}(hours|days)\)? ?[:=|] ?(\d{{1,4}})", lines):
        return ran_at - int(found[2]) * _SECONDS[found[1][0].lower()]
    return None


def repositories(lines: Sequence[FileLine]) -> list[str]:
    """Those under a label; else those in links, the title and pull references. A file's path has the same shape."""
    named: list[str] = []
    listing = False
    for line in lines:
        text = _plain(line.text).replace("https://github.com/", "")
        label = re.search(r"(?i)(?:^\W*|[,;|.] )(?:repo(?:s|sitory|sitories)?|targets?)\b([^;]*)", text)
        item = listing and re.match(rf"(?:[-+|]|\d+\.)? ?\[?({_REPO})(?![\w/])", text)
        if label:
            named += re.findall(rf"(?<![\w/.-])({_REPO})(?![\w/])", label[1])
        elif item:
            named.append(item[1])
        listing = bool(label or item)
    if not _real(named):
        whole = "\n".join(_plain(line.text) for line in lines)
        shapes = (rf"github\.com/({_REPO})", rf"(?<![\w/])({_REPO})#\d", rf"\A.*?(?<![\w/.])({_REPO})(?![\w/])")
        named = [name for shape in shapes for name in re.findall(shape, whole)]
        named = _real(named) or re.findall(rf"\b(?:in|for|across) ({_REPO})(?![\w/])", whole)
    return _real(named)


def _real(names: Sequence[str]) -> list[str]:
    kept = (name.removesuffix(".git") for name in names if not re.fullmatch(r"(?i)[\d/]+|n/a|and/or", name))
    return list({name.lower(): name for name in kept}.values())


def _search(pattern: str, lines: Sequence[FileLine]) -> Iterator[tuple[re.Match[str], FileLine]]:
    for index, line in enumerate(lines):
        for text in (line.text, *_table_pairs(lines[index : index + 3])):
            if found := re.search(pattern, _plain(text), re.IGNORECASE):
                yield found, line if text == line.text else lines[index + 2]


def _table_pairs(rows: Sequence[FileLine]) -> list[str]:
    """A table with one row of figures, as `heading: value`."""
    if len(rows) < 3 or not re.fullmatch(r"\|[-:| ]+", rows[1].text):
        return []
    cells = zip(rows[0].text.split("|"), rows[2].text.split("|"), strict=False)
    return [f"{name}: {value}" for name, value in cells if re.fullmatch(r"[\d/* ]+", value)]


def _plain(text: str) -> str:
    return " ".join(re.sub(r"[*`]", "", text[:2000]).split())
