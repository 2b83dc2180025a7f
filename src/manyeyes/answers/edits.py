"""Reads a model's edits: SEARCH/REPLACE blocks, whole files, unified diffs and deletions."""

import re
from typing import NamedTuple

from manyeyes.documents.diff_names import unquote

_SEARCH, _DIVIDER, _REPLACE = map(re.compile, (r"<{5,9} ?SEARCH\s*$", r"={5,9}\s*$", r">{5,9} ?REPLACE\s*$"))
_FENCE = re.compile(r" {0,3}(`{3,}|~{3,})(.*)")
_PATH = re.compile(
    r"[#=*`\s-]*(?:(?P<label>(?:new |create |edit |update )?(?:file(?:name)?|path)|delete(?: file)?)[*]*:[*`\s]*)?"
    r"(?P<path>(?(label)[^`*<>|]+?|[\w./\\~@+:-]+?))[:=*`\s]*",
    re.IGNORECASE,
)
_BARE_NAMES = ("Makefile", "Dockerfile", "LICENSE", "README")


class EditError(ValueError):
    pass


class Edit(NamedTuple):
    path: str
    old: list[str] | None  # None: the whole file
    new: list[str] | None  # None: delete it
    line: int | None = None  # where a diff says that `old` starts, from 0


def parse_edits(text: str) -> list[Edit]:
    lines, edits, at = text.replace("\r\n", "\n").split("\n"), list[Edit](), 0
    path, just_named = "", False
    while at < len(lines):
        line, fence = lines[at], _FENCE.match(lines[at])
        if _SEARCH.match(line):
            at, just_named = _read_block(lines, at, path, edits), False
        elif _opens_diff(lines, at):
            at, just_named = _read_diff(lines, at, edits), False
        elif fence:
            named = _path_in_fence(fence[2])
            path = named or path
            is_file = (named or just_named) and not _wraps_edits(lines, at)
            at, just_named = _read_file(lines, at, path, edits) if is_file else at + 1, False
        else:
            if line.strip():
                found = _PATH.fullmatch(line) if len(line) < 400 else None
                just_named = bool(found and (found["label"] or _looks_like_path(found["path"])))
                if found and (found["label"] or "").lower().startswith("delete"):
                    edits.append(Edit(found["path"], None, None))
                    just_named = False
                elif found and just_named:
                    path = found["path"]
            at += 1
    return edits


def _looks_like_path(word: str) -> bool:
    return word in _BARE_NAMES or bool(re.search(r"[./\\]\w", word))


def _path_in_fence(info: str) -> str:
    """As in ```python calc.py, ```python:calc.py or ```python title="calc.py"."""
    word = re.split(r"[\s:=]", info.strip())[-1].strip("\"'")
    return word if _looks_like_path(word) else ""


def _wraps_edits(lines: list[str], fence: int) -> bool:
    first = lines[fence + 1 : fence + 3]
    return any(_SEARCH.match(line) or line.startswith("diff --git ") for line in first) or _opens_diff(lines, fence + 1)


def _read_block(lines: list[str], start: int, path: str, edits: list[Edit]) -> int:
    end = next((at for at in range(start, len(lines)) if _REPLACE.match(lines[at])), start)
    dividers = [at for at in range(start, end) if _DIVIDER.match(lines[at])]
    if not path or len(dividers) != 1:
        raise EditError("a SEARCH block " + ("is not closed, or has several dividers" if path else "names no file"))
    edits.append(Edit(path, lines[start + 1 : dividers[0]], lines[dividers[0] + 1 : end]))
    return end + 1


def _read_file(lines: list[str], start: int, path: str, edits: list[Edit]) -> int:
    marks, depth = re.split(r"[^`~]", lines[start].strip())[0], 0
    for at in range(start + 1, len(lines)):
        if (fence := _FENCE.match(lines[at])) and fence[1].startswith(marks):
            depth += 1 if fence[2].strip() else -1
            if depth < 0:
                edits.append(Edit(path, None, lines[start + 1 : at]))
                return at + 1
    raise EditError(f"the fence around {path} is not closed")


def _opens_diff(lines: list[str], at: int) -> bool:
    return [line[:4] for line in lines[at : at + 2]] == ["--- ", "+++ "]


def _read_diff(lines: list[str], start: int, edits: list[Edit]) -> int:
    """Hunks become searches, since models miscount lines."""
    old, new = (unquote(line[4:].partition("\t")[0].strip()) for line in lines[start : start + 2])
    if old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null")):
        old, new = old.removeprefix("a/"), new.removeprefix("b/")
    at = start + 2
    while at < len(lines) and lines[at].startswith("@@"):
        header, body, at = re.match(r"@@ -\d+(?:,\d+)? \+(\d+)", lines[at]), list[str](), at + 1
        while at < len(lines) and lines[at][:1] in ("", " ", "+", "-", "\\") and not _opens_diff(lines, at):
            body.append(lines[at])
            at += 1
        while body and not body[-1]:
            body.pop()
        before, after = ([line[1:] for line in body if line[:1] in ("", " ", sign)] for sign in "-+")
        if new != "/dev/null":
            line = max(0, int(header[1]) - 1) if header else None
            edits.append(Edit(new, [], after) if old == "/dev/null" else Edit(new, before, after, line))
    if new == "/dev/null":
        edits.append(Edit(old, None, None))
    return at
