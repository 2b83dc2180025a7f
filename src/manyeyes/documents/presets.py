"""The shipped instructions, in presets/."""

from manyeyes.core.marker import MARKER
from manyeyes.core.places import shipped
from manyeyes.documents.text import read_text


def read_preset(name: str, marker: str = MARKER) -> str:
    return read_text(shipped("presets") / f"{name}.md").replace("{marker}", marker)
