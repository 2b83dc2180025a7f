"""The lines that set material apart from instructions."""

import hashlib


def fenced(material: str) -> str:
    # The material cannot hold its own hash, so it cannot forge the line that ends it.
    tag = "".join(chr(97 + byte % 26) for byte in hashlib.sha256(material.encode("utf-8", "replace")).digest()[:8])
    return f"<<<MATERIAL-{tag}\n{material.removesuffix(chr(10))}\nMATERIAL-{tag}>>>"


def inside(prompt: str) -> str:
    """The last fenced material of a prompt, or nothing."""
    before, closing, rest = prompt.rpartition("\nMATERIAL-")
    return before.partition(f"<<<MATERIAL-{rest[:8]}\n")[2] + "\n" if closing else ""
