"""File names as diffs spell them."""

import re
from collections.abc import Sequence

from manyeyes.core.patterns import lazy
from manyeyes.core.wording import printable

NO_FILE = "/dev/null"

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_LETTERS = dict(zip(b"abtnvfr", b"\a\b\t\n\v\f\r", strict=True))
_SPACED_DATE = lazy(r" (?:\d{4}-\d\d-\d\d \d\d:\d\d|\w{3} \w{3} [ \d]\d \d\d:\d\d).*")


def quote(name: str) -> str:
    """In git's manner, where the name would not survive bare."""
    data = name.encode("utf-8", "surrogateescape")
    if name.isprintable() and not re.search(r'["\\]', name):
        return name
    return '"' + re.sub(rb'[^ -~]|["\\]', lambda byte: b"\\%03o" % byte[0][0], data).decode() + '"'


def unquote(word: str) -> str:
    if not re.fullmatch(_QUOTED, word):
        return word

    def byte(escape: re.Match[bytes]) -> bytes:
        return bytes([int(escape[1], 8) if len(escape[1]) == 3 else _LETTERS.get(escape[1][0], escape[1][0])])

    data = re.sub(rb"\\([0-3][0-7]{2}|.)", byte, word[1:-1].encode("utf-8", "replace"))
    return data.decode("utf-8", "surrogateescape")


def shown(name: str) -> str:
    """On one line, and valid Unicode."""
    return printable(name.replace("\n", "\\n").replace("\t", "\\t"))


def file_header(old: str, new: str, facts: Sequence[str], *, hunks: bool) -> str:
    """What git prints above a file's hunks. A fact is a line such as `new file mode 100644`."""
    before, after = quote(f"a/{old}"), quote(f"b/{new}")
    lines = [f"diff --git {before} {after}", *facts]
    if old != new:
        lines += [f"rename from {quote(old)}", f"rename to {quote(new)}"]
    if hunks:
        lines.append(f"--- {NO_FILE if any(fact.startswith('new file') for fact in facts) else before}")
        lines.append(f"+++ {NO_FILE if any(fact.startswith('deleted file') for fact in facts) else after}")
    return "\n".join(lines) + "\n"


def names_in(header: Sequence[str]) -> tuple[str, ...]:
    """The file's name, and then its old name if that differs."""

    def field(*starts: str) -> str:
        return next((line[len(start) :] for line in header for start in starts if line.startswith(start)), "")

    if moved := field("rename to ", "copy to "):
        names = [unquote(moved), unquote(field("rename from ", "copy from "))]
    elif same := unquote(field("diff --cc ", "diff --combined ")) or _same_name(field("diff --git ")):
        names = [same]
    else:
        old, new = (_undated(field(start)) for start in ("--- ", "+++ "))
        names = without_prefixes(old, new) if new else [field("diff --git ")]
    return tuple(dict.fromkeys(name for name in names if name not in ("", NO_FILE))) or ("unnamed",)


def agree(git_line: str, pair: Sequence[str]) -> bool:
    """Whether the `---` and `+++` lines belong to this `diff --git` line, and not to a plain diff that follows."""
    name = _same_name(git_line.removeprefix("diff --git "))
    return any(_undated(line[4:]).endswith(name) for line in pair)


def without_prefixes(old: str, new: str) -> list[str]:
    if all(name == NO_FILE or name.startswith(prefix) for name, prefix in ((old, "a/"), (new, "b/"))):
        return [new.removeprefix("b/"), old.removeprefix("a/")]
    return [new, old]


def _undated(word: str) -> str:
    return unquote(word.partition("\t")[0] if "\t" in word else _SPACED_DATE.sub("", word))


def _same_name(pair: str) -> str:
    """The name in `a/NAME b/NAME`, whatever the prefixes. A name may hold spaces, so the middle is tried first."""
    middle = len(pair) // 2
    spaces = [found.start() for found in re.finditer(" ", pair[:4096])]
    for space in sorted(spaces, key=lambda space: abs(space - middle))[:20]:
        old, new = unquote(pair[:space]), unquote(pair[space + 1 :])
        if old == new:
            return new
        if (name := new.partition("/")[2]) and name == old.partition("/")[2]:
            return name
    return ""
