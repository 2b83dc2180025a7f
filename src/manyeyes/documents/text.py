"""Bytes to text."""

import codecs
from pathlib import Path

from manyeyes.core.problems import bad_input

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class NotTextError(ValueError):
    pass


def decode(data: bytes) -> str:
    """The text with LF line ends."""
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), "utf-8-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise NotTextError("it is not UTF-8 or UTF-16 text") from None
    if "\0" in text:
        raise NotTextError("it is a binary file")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise bad_input(f"cannot read {path}: {error.strerror}", "Check the path and its permissions.") from None
    except NotTextError as error:
        raise bad_input(f"cannot read {path}: {error}", "Save it as UTF-8 text.") from None
