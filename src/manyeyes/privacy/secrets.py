"""Finds secrets: known token shapes, private keys, and the exact values that we hold."""

import re
from collections.abc import Iterator, Mapping

from manyeyes.privacy.hit import Hit, without_overlaps

_SHAPES = {
    "ANTHROPIC_KEY": r"sk-ant-[\w-]{24,}",
    "OPENROUTER_KEY": r"sk-or-[\w-]{24,}",
    "OPENAI_KEY": r"sk-(?:proj|svcacct|admin)-[\w-]{24,}|sk-[A-Za-z0-9]{24,}",
    "GOOGLE_KEY": r"AIza[\w-]{30,}|AQ\.[\w-]{30,}",
    "NVIDIA_KEY": r"nvapi-[\w-]{24,}",
    "XAI_KEY": r"xai-[A-Za-z0-9]{32,}",
    "HUGGINGFACE_TOKEN": r"hf_[A-Za-z0-9]{30,}",
    "AWS_KEY": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "GITHUB_TOKEN": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "SLACK_TOKEN": r"xox[abprs]-[A-Za-z0-9-]{20,}",
    "STRIPE_KEY": r"[sr]k_live_[A-Za-z0-9]{20,}",
    "JWT": r"eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{16,}",
    "PRIVATE_KEY": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:\\[nr]|[A-Za-z0-9+/=\s]){40,}"
    r"(?:-----END [A-Z ]{0,30}-----)?",
}
_SHAPE = "(?<![A-Za-z0-9])(?:" + "|".join(f"(?P<{kind}>{shape})" for kind, shape in _SHAPES.items()) + ")"


def find_secrets(text: str, held: Mapping[str, str]) -> list[Hit]:
    """`held` maps each value that we hold to the name of its variable."""
    return without_overlaps([*_held(text, held), *_shaped(text)])


def _held(text: str, held: Mapping[str, str]) -> Iterator[Hit]:
    for value, name in held.items():
        start = text.find(value)
        while start >= 0:
            yield Hit(start, start + len(value), name)
            start = text.find(value, start + len(value))


def _shaped(text: str) -> Iterator[Hit]:
    for found in re.finditer(_SHAPE, text, re.ASCII):
        if "EXAMPLE" not in found[0] and len(set(found[0][-16:])) > 4:
            yield Hit(found.start(), found.end(), found.lastgroup or "SECRET")
