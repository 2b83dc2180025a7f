"""Cuts prose into clauses, the unit in which refusals and all-clears are recognised."""

from manyeyes.core.patterns import lazy

_MARKDOWN_MARK = lazy(r"[*_`#]")

_PUNCTUATION = r"[.!?;,](?!\w)|[\n。！？；，、—–]| - "  # the dot in "a.py" ends nothing
_CONJUNCTION = r" (?:and|so|because|since|y|et|und|и) "
_CLAUSE_END = lazy(f"{_PUNCTUATION}|{_CONJUNCTION}")


def clauses(text: str) -> list[str]:
    """Each is in lower case, with single spaces and without Markdown."""
    plain = text.casefold().replace("’", "'")
    plain = _MARKDOWN_MARK.sub("", plain)

    found = []
    for part in _CLAUSE_END.split(plain):
        clause = " ".join(part.split())
        clause = clause.strip("->•()[] ")
        if clause:
            found.append(clause)
    return found
