"""The lines that set material apart from instructions in a prompt."""

import hashlib
from string import ascii_lowercase

_TAG_LENGTH = 8


def fenced(material: str, label: str = "MATERIAL") -> str:
    tag = _tag_for(material)
    body = material.removesuffix("\n")
    return f"<<<{label}-{tag}\n{body}\n{label}-{tag}>>>"


def inside(prompt: str) -> str:
    """The last fenced material of a prompt, or "" if it has none."""
    before, closing, after = prompt.rpartition("\nMATERIAL-")
    if not closing:
        return ""
    tag = after[:_TAG_LENGTH]
    _, _, body = before.partition(f"<<<MATERIAL-{tag}\n")
    return body + "\n"


def _tag_for(material: str) -> str:
    """The material cannot hold its own hash, so it cannot forge the line that ends it."""
    digest = hashlib.sha256(material.encode("utf-8", "replace")).digest()
    tag = ""
    for byte in digest[:_TAG_LENGTH]:
        tag += ascii_lowercase[byte % len(ascii_lowercase)]
    return tag
