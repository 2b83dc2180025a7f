"""The `paths` of an item, which Claude Code reads like the lines of a .gitignore, after expanding braces."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pathspec import GitIgnoreSpec

MOST_EXPANSIONS = 1000
_INNERMOST_BRACES = re.compile(r"\{(?P<choices>[^{}]*)\}")


def split_globs(text: str) -> list[str]:
    """Splits at the commas that stand outside braces."""
    parts = [""]
    depth = 0
    for character in text:
        if character == "{":
            depth += 1
        elif character == "}" and depth > 0:
            depth -= 1

        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


@lru_cache(maxsize=1024)
def compile_globs(globs: tuple[str, ...]) -> GitIgnoreSpec:
    """Raises ValueError or re.error for a malformed glob."""
    patterns = []
    for glob in globs:
        patterns += _expand_braces(glob)
    return GitIgnoreSpec.from_lines(patterns)


def matches_any(globs: Sequence[str], paths: Iterable[str]) -> bool:
    """Whether the globs match one of the paths. A glob that matches a folder covers all below it."""
    spec = compile_globs(tuple(globs))
    tried_folders: set[str] = set()
    for path in paths:
        if spec.match_file(path):
            return True
        for slash in re.finditer("/", path):
            folder = path[: slash.end()]
            if folder in tried_folders:
                continue
            if spec.match_file(folder):
                return True
            tried_folders.add(folder)
    return False


def _expand_braces(glob: str) -> list[str]:
    """Turns `*.{c,h}` into `*.c` and `*.h`. Raises ValueError beyond MOST_EXPANSIONS."""
    expanded = []
    pending = [glob]
    while pending:
        pattern = pending.pop()
        braces = _INNERMOST_BRACES.search(pattern)
        if braces:
            before = pattern[: braces.start()]
            after = pattern[braces.end() :]
            choices = braces["choices"].split(",")
            for choice in reversed(choices):  # so that the first comes off the stack first
                pending.append(before + choice + after)
        else:
            expanded.append(pattern)
        if len(expanded) + len(pending) > MOST_EXPANSIONS:
            raise ValueError(f"its braces give more than {MOST_EXPANSIONS} patterns")
    return list(dict.fromkeys(expanded))
