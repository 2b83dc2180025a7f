"""The `paths` of an item, which Claude Code reads like the lines of a .gitignore, after expanding braces."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pathspec import GitIgnoreSpec

MOST_EXPANSIONS = 1000
_INNERMOST = re.compile(r"\{([^{}]*)\}")


def split_globs(text: str) -> list[str]:
    """At the commas outside braces."""
    globs, depth = [""], 0
    for character in text:
        depth = max(0, depth + (character == "{") - (character == "}"))
        if character == "," and not depth:
            globs.append("")
        else:
            globs[-1] += character
    return [glob.strip() for glob in globs if glob.strip()]


def expand(glob: str) -> list[str]:
    """Raises ValueError beyond MOST_EXPANSIONS."""
    done, waiting = [], [glob]
    while waiting:
        each = waiting.pop()
        if found := _INNERMOST.search(each):
            waiting += (each[: found.start()] + choice + each[found.end() :] for choice in found[1].split(",")[::-1])
        else:
            done.append(each)
        if len(done) + len(waiting) > MOST_EXPANSIONS:
            raise ValueError(f"its braces give more than {MOST_EXPANSIONS} patterns")
    return list(dict.fromkeys(done))


@lru_cache(maxsize=1024)
def compiled(globs: tuple[str, ...]) -> GitIgnoreSpec:
    """Raises ValueError or re.error for a malformed glob."""
    return GitIgnoreSpec.from_lines(pattern for glob in globs for pattern in expand(glob))


def matches_any(globs: Sequence[str], paths: Iterable[str]) -> bool:
    """A glob that matches a folder covers all below it."""
    spec, tried = compiled(tuple(globs)), set[str]()
    for path in paths:
        folders = {path[: slash.end()] for slash in re.finditer("/", path)} - tried
        if spec.match_file(path) or any(map(spec.match_file, folders)):
            return True
        tried |= folders
    return False
