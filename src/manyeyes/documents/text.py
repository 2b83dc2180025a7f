"""Bytes to text."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from manyeyes.core.problems import bad_input
from manyeyes.documents import encoding
from manyeyes.documents.limits import MOST_INPUT, TooLargeError

_CONTROLS = bytes([*range(7), *range(14, 26), *range(28, 32)])
_APPENDED_UTF16 = re.compile(rb"(?:[\t\n\r -~]\0){4,}")  # what `>>` in Windows PowerShell adds to any file
_STRAY_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


class NotTextError(ValueError):
    pass


class Decoded(NamedTuple):
    text: str
    guessed: str = ""  # the encoding, where the file does not prove it


def decode(data: bytes) -> str:
    """The text with LF line ends."""
    return decode_telling(data).text


def decode_telling(data: bytes) -> Decoded:
    text, guessed = characters(data)
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text.lstrip("\ufeff"), guessed)


def is_binary(data: bytes) -> bool:
    """Also of a file's beginning."""
    if encoding.by_mark(data) or (b"\0" in data and encoding.wide(data)):
        return False
    return _has_many_controls(_narrowed(data))


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_INPUT + 1)
        if len(data) > MOST_INPUT:
            raise bad_input(f"cannot read {path}: {TooLargeError()}")
        return decode(data)
    except OSError as error:
        raise bad_input(f"cannot read {path}: {error.strerror}", "Check the path and its permissions.") from None
    except NotTextError as error:
        raise bad_input(f"cannot read {path}: {error}", "Save it as UTF-8 text.") from None


def characters(data: bytes) -> Decoded:
    """With the line ends as they were saved."""
    if name := encoding.by_mark(data):
        text = data.decode(name, "replace")
        if _has_many_controls(text.encode()):
            raise NotTextError("it is a binary file")
        return Decoded(text.replace("\0", ""), f"{name} with stray bytes" if "\ufffd" in text else "")
    if b"\0" in data and (name := encoding.wide(data)):
        return Decoded(data.decode(name, "replace").replace("\0", ""), name)
    data = _narrowed(data)
    if _has_many_controls(data):
        raise NotTextError("it is a binary file")
    data = data.replace(b"\0", b"")
    if b"\x1b$B" in data and data.isascii():
        return Decoded(data.decode("iso2022_jp_ext", "replace"), "iso2022_jp")
    try:
        return Decoded(data.decode())
    except UnicodeDecodeError:
        return _legacy(data)


def _legacy(data: bytes) -> Decoded:
    if data.startswith(codecs.BOM_UTF8) or encoding.is_mostly_utf8(data):
        return Decoded(data.decode("utf-8", "surrogateescape").translate(_STRAY_BYTES), "utf-8 with stray bytes")
    if name := encoding.declared(data):
        return Decoded(data.decode(name))
    name = encoding.guess(data)
    return Decoded(data.decode(name, "replace"), name)


def _narrowed(data: bytes) -> bytes:
    return _APPENDED_UTF16.sub(lambda run: run[0][::2], data) if b"\n\0" in data else data


def _has_many_controls(data: bytes) -> bool:
    """Compressed data has one in ten. Text may hold a few, in a string literal or as field separators."""
    controls = len(data) - len(data.translate(None, _CONTROLS))
    if b"\0" in data:
        # Sound has few, but is no UTF-8. The last character may be cut, where this is a file's beginning.
        return controls * 50 > len(data) or (controls > 3 and "\ufffd" in data.decode(errors="replace")[:-1])
    return controls * 20 > len(data) and (controls * 3 > len(data) or not data.isascii())
